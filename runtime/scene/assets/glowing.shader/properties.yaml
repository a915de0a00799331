base_color: { type: color }
emissive: { type: color }
emissive_strength: { type: float }
alpha_cutoff: { type: float }
opaque: { type: bool }

base_color_texture: { type: texture }
base_color_uv: { type: uint }
base_color_transform: { type: mat3, default: [1, 0, 0, 0, 1, 0, 0, 0, 1] }
emissive_texture: { type: texture }
emissive_uv: { type: uint }
emissive_transform: { type: mat3, default: [1, 0, 0, 0, 1, 0, 0, 0, 1] }
