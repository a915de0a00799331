shader: unlit
properties: { base_color: [4, 2.1, 0.8] }
