shader: pbr
properties: { base_color: [0.03, 0.035, 0.05], roughness: 0.5 }
