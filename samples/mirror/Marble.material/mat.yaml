shader: pbr
properties: { base_color: [0.045, 0.05, 0.06], roughness: 0.9 }
