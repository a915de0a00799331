shader: pbr
properties: { base_color: [0.35, 0.33, 0.33], roughness: 0.4 }
