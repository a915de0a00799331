shader: unlit
properties: { base_color: [5, 1.3, 0.14] }
