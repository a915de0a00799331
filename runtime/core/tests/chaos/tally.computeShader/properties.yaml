strength: { type: float }
# What leaves the target as it is, under the blend of the pass.
rest: { type: vec4 }
source: { type: texture }
earlier: { type: buffer, element: u32 }
counts: { type: buffer, element: "atomic<u32>", access: read_write }
