strength: { type: float }
source: { type: texture }
