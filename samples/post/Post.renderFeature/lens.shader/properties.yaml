distortion: { type: float }
fringe: { type: float }
source: { type: texture, wrap: mirror }
