shader: pbr
properties: { base_color: [0.9, 0.62, 0.16], roughness: 1 }
