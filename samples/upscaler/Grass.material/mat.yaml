shader: pbr
properties: { base_color: [0.2, 0.34, 0.12], roughness: 0.95 }
