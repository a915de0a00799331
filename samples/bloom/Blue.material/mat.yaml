shader: unlit
properties: { base_color: [0.5, 6, 16] }
