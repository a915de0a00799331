depth: { type: texture, sample: depth }
normal: { type: texture }
packed_material: { type: texture, sample: uint }
emissive: { type: texture }
occlusion: { type: texture }
