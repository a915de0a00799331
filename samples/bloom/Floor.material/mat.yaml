shader: pbr
properties: { base_color: [0.16, 0.16, 0.19], roughness: 0.38 }
