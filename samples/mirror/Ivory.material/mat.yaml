shader: pbr
properties: { base_color: [0.86, 0.8, 0.7], roughness: 0.6 }
