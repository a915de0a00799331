shader: masonry
properties: { base_color: [0.33, 0.31, 0.32], roughness: 0.6, block: 0.8 }
