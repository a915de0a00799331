# yaml-language-server: $schema=../.framewright/material.schema.json
shader: grid
properties:
  tile_color: [0.02, 0.026, 0.042]
  line_color: [0.08, 0.1, 0.14]
