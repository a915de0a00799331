shader: pbr
properties: { base_color: [0.13, 0.14, 0.17], roughness: 0.55 }
