strength: { type: float }
# A value of `SHAPES` in init.luau.
shape: { type: uint }
position: { type: vec3 }
half_size: { type: vec3 }
color: { type: color }
# Per unit of length, at the centre.
density: { type: float }
depth: { type: texture, sample: depth }
