shader: pbr
properties: { base_color: [0.02, 0.13, 0.26], roughness: 0.3, metallic: 0.5, emissive: [0, 0.015, 0.05] }
