shader: pbr
properties: { base_color: [0.86, 0.85, 0.8], roughness: 0.6 }
