shader: pbr
properties: { base_color: [0.25, 0.55, 0.48], roughness: 1 }
