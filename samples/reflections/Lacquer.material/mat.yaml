shader: pbr
properties: { base_color: [0.6, 0.02, 0.015], roughness: 0.12 }
