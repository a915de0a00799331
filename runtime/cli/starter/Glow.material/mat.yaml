# yaml-language-server: $schema=../.framewright/material.schema.json
shader: unlit
properties:
  base_color: [0.4, 1.6, 2]
