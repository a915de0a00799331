floats: { type: texture }
integers: { type: texture, sample: uint }
depth: { type: texture, sample: depth }
picture: { type: vec4 }
target_distance: { type: float }
encodes_srgb: { type: bool }
