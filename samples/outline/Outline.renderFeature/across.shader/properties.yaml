picked: { type: texture, sample: uint }
radius: { type: int }
contours: { type: bool }
