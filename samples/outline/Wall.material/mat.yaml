shader: pbr
properties: { base_color: [0.2, 0.25, 0.36], roughness: 0.8 }
