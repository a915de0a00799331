shader: pbr
properties: { base_color: [0.72, 0.05, 0.03], roughness: 0.25 }
