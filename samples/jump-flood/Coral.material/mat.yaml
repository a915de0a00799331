shader: pbr
properties: { base_color: [0.85, 0.17, 0.14], roughness: 0.35 }
