# yaml-language-server: $schema=../.framewright/material.schema.json
shader: pbr
properties:
  base_color: [0.55, 0.04, 0.05]
  roughness: 0.4
