shader: pbr
properties: { base_color: [0.03, 0.2, 0.32], roughness: 0.35, metallic: 0.9, emissive: [0, 0.035, 0.08] }
