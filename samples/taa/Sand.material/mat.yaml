shader: pbr
properties: { base_color: [0.8, 0.52, 0.26], roughness: 0.9 }
