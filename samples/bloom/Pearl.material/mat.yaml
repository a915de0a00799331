shader: pbr
properties: { base_color: [0.7, 0.7, 0.72], roughness: 0.3 }
