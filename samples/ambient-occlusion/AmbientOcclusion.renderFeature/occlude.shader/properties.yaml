strength: { type: float }
bounce: { type: float }
visibility: { type: texture }
half_depth: { type: texture, filter: nearest }
depth: { type: texture, sample: depth }
normal: { type: texture }
packed_material: { type: texture, sample: uint }
occlusion: { type: texture }
