# yaml-language-server: $schema=../.framewright/properties.schema.json
tile_color: { type: color, default: [0.5, 0.5, 0.5] }
line_color: { type: color, default: [1, 1, 1] }
spacing: { type: float, default: 1 }
