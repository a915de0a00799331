counts: { type: buffer, element: u32 }
