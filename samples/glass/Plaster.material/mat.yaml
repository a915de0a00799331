shader: pbr
properties: { base_color: [0.03, 0.05, 0.1], roughness: 0.9 }
