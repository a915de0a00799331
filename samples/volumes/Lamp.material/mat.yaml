shader: unlit
properties: { base_color: [6, 3.6, 1.4] }
