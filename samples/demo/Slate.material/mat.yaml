shader: masonry
properties: { base_color: [0.05, 0.055, 0.07], roughness: 0.5 }
