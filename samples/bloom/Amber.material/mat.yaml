shader: unlit
properties: { base_color: [40, 15, 2] }
