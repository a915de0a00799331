shader: unlit
properties: { base_color: [14, 0.6, 3.5] }
