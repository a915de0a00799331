# yaml-language-server: $schema=../.framewright/material.schema.json
shader: pbr
properties:
  base_color: [1, 0.72, 0.3]
  metallic: 1
  roughness: 0.25
