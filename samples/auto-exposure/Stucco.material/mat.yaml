shader: pbr
properties: { base_color: [0.8, 0.62, 0.42], roughness: 0.9 }
