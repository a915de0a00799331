shader: pbr
properties: { base_color: [0.03, 0.09, 0.11], roughness: 0.8 }
