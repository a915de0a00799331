shader: pbr
properties: { base_color: [0.78, 0.76, 0.72], roughness: 1 }
