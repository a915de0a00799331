across: { type: texture, sample: uint }
color: { type: color }
width: { type: float }
contours: { type: bool }
