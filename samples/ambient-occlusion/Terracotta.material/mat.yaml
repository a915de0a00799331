shader: pbr
properties: { base_color: [0.85, 0.3, 0.14], roughness: 1 }
