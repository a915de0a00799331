shader: pbr
properties: { base_color: [0.8, 0.76, 0.7], roughness: 0.4 }
