shader: unlit
properties: { base_color: [0.5, 2.2, 3.2] }
