shader: pbr
properties: { base_color: [0.1, 0.26, 0.3], roughness: 0.9 }
