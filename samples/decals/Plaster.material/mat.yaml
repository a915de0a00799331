shader: pbr
properties: { base_color: [0.8, 0.78, 0.74], roughness: 0.8 }
