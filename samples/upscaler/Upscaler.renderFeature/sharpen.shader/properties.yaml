sharpness: { type: float }
source: { type: texture }
