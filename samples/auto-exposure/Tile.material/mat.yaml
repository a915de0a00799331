shader: pbr
properties: { base_color: [0.5, 0.24, 0.14], roughness: 0.7 }
