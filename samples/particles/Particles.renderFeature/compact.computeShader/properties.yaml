count: { type: uint }
particles: { type: buffer, element: Particle }
totals: { type: buffer, element: u32 }
living: { type: buffer, element: u32, access: read_write }
instances: { type: buffer, element: u32, access: read_write }
