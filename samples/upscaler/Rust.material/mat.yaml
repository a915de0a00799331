shader: pbr
properties: { base_color: [0.6, 0.14, 0.04], roughness: 0.6 }
