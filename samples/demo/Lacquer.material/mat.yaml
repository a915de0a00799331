shader: masonry
properties: { base_color: [0.8, 0.07, 0.025], roughness: 0.45 }
