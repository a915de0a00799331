shader: masonry
properties: { base_color: [0.36, 0.35, 0.36], roughness: 0.7 }
