grain: { type: float }
vignette: { type: float }
