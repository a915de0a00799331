distance: { type: float }
roughness: { type: float }
pyramid: { type: texture, filter: nearest }
colors: { type: texture }
shaded: { type: texture }
depth: { type: texture, sample: depth }
normal: { type: texture }
packed_material: { type: texture, sample: uint }
