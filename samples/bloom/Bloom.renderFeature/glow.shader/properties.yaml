strength: { type: float }
tint: { type: color }
source: { type: texture }
