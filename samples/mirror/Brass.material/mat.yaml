shader: pbr
properties: { base_color: [0.95, 0.62, 0.22], metallic: 0.7, roughness: 0.42 }
