radius: { type: float }
slices: { type: int }
steps: { type: int }
half_depth: { type: texture, filter: nearest }
normal: { type: texture }
visibility: { type: texture, access: write, format: r32float }
