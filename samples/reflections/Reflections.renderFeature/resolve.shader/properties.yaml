strength: { type: float }
roughness: { type: float }
rays: { type: texture }
depth: { type: texture, sample: depth }
normal: { type: texture }
packed_material: { type: texture, sample: uint }
occlusion: { type: texture }
