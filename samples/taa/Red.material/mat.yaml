shader: pbr
properties: { base_color: [0.7, 0.06, 0.03], roughness: 0.5 }
