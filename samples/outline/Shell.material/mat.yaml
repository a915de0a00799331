shader: pbr
properties: { base_color: [0.75, 0.76, 0.74], roughness: 0.4 }
