shader: pbr
properties: { base_color: [0.03, 0.04, 0.06], roughness: 0.5 }
