shader: pbr
properties: { base_color: [0.07, 0.1, 0.16], roughness: 0.9 }
