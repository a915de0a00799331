shader: pbr
properties: { base_color: [0.85, 0.85, 0.82], roughness: 0.5 }
