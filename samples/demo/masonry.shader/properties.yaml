base_color: { type: color }
roughness: { type: float, default: 0.7 }
# About how large a block is. Each face fits a whole number of them.
block: { type: float, default: 100 }
