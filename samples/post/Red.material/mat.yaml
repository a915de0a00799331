shader: pbr
properties: { base_color: [0.75, 0.08, 0.04], roughness: 0.3 }
