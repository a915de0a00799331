visible: { type: texture }
strength: { type: float }
