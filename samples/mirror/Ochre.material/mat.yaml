shader: pbr
properties: { base_color: [0.8, 0.42, 0.14], roughness: 0.9 }
