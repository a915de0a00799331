visible: { type: bool }
histogram: { type: buffer, element: u32 }
exposure: { type: texture, filter: nearest }
