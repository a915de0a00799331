shaded: { type: texture }
histogram: { type: buffer, element: "atomic<u32>", access: read_write }
