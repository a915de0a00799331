shader: pbr
properties: { base_color: [0.5, 0.5, 0.5], roughness: 0.9 }
