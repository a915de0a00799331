shader: pbr
properties: { base_color: [0.03, 0.5, 0.42], roughness: 0.15 }
