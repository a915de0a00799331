shader: pbr
properties: { base_color: [0.03, 0.22, 0.42], roughness: 0.25 }
