shader: pbr
properties: { base_color: [0.085, 0.07, 0.17], roughness: 0.9 }
