shader: pbr
properties: { base_color: [0.75, 0.78, 0.8], metallic: 1, roughness: 0.3 }
