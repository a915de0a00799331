base_color: { type: color, default: [1, 1, 1, 1] }
emissive: { type: color, default: [0, 0, 0, 1] }
emissive_strength: { type: float, default: 1 }
metallic: { type: float }
roughness: { type: float, default: 0.5 }
normal_scale: { type: float, default: 1 }
occlusion_strength: { type: float, default: 1 }
# Pixels with less alpha are discarded.
alpha_cutoff: { type: float }
# Gives every pixel that is kept an alpha of 1.
opaque: { type: bool }
# How far highlights stretch, from 0 to 1, and which way, in radians from the tangent.
anisotropy: { type: float }
anisotropy_rotation: { type: float }

# Each texture picks one of the mesh's two uv sets, and transforms it.
base_color_texture: { type: texture, wrap: repeat }
base_color_uv: { type: uint }
base_color_transform: { type: mat3, default: [1, 0, 0, 0, 1, 0, 0, 0, 1] }
emissive_texture: { type: texture, wrap: repeat }
emissive_uv: { type: uint }
emissive_transform: { type: mat3, default: [1, 0, 0, 0, 1, 0, 0, 0, 1] }
metallic_roughness_texture: { type: texture, wrap: repeat, srgb: false }
metallic_roughness_uv: { type: uint }
metallic_roughness_transform: { type: mat3, default: [1, 0, 0, 0, 1, 0, 0, 0, 1] }
normal_texture: { type: texture, wrap: repeat, srgb: false }
normal_uv: { type: uint }
normal_transform: { type: mat3, default: [1, 0, 0, 0, 1, 0, 0, 0, 1] }
occlusion_texture: { type: texture, wrap: repeat, srgb: false }
occlusion_uv: { type: uint }
occlusion_transform: { type: mat3, default: [1, 0, 0, 0, 1, 0, 0, 0, 1] }
# glTF's anisotropy texture: red and green turn the direction, and blue scales the strength.
stretch_texture: { type: texture, wrap: repeat, srgb: false }
stretch_uv: { type: uint }
stretch_transform: { type: mat3, default: [1, 0, 0, 0, 1, 0, 0, 0, 1] }
