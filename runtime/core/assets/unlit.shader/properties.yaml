base_color: { type: color, default: [1, 1, 1, 1] }
# Pixels with less alpha are discarded.
alpha_cutoff: { type: float }
# Gives every pixel that is kept an alpha of 1.
opaque: { type: bool }

base_color_texture: { type: texture, wrap: repeat }
# Which of the mesh's two uv sets the texture uses, and how that is transformed.
base_color_uv: { type: uint }
base_color_transform: { type: mat3, default: [1, 0, 0, 0, 1, 0, 0, 0, 1] }
