contrast: { type: float }
saturation: { type: float }
shadows: { type: color }
highlights: { type: color }
lift: { type: color }
table: { type: texture, dimension: 3d, access: write, format: rgba16float }
