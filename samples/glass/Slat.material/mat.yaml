shader: pbr
properties: { base_color: [0.75, 0.55, 0.32], roughness: 0.7 }
