threshold: { type: float }
source: { type: texture }
