scatter: { type: float }
# How many of the camera's pixels a texel of `source` spans.
span: { type: float }
source: { type: texture }
