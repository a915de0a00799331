shader: pbr
properties: { base_color: [0.25, 0.25, 0.27], roughness: 0.6 }
