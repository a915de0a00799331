shader: pbr
properties: { base_color: [0.55, 0.54, 0.52], roughness: 0.85 }
