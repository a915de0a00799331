shader: pbr
properties: { base_color: [0.03, 0.3, 0.34], roughness: 0.4 }
