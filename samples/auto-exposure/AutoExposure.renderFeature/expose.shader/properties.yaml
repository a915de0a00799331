strength: { type: float }
exposure: { type: texture, filter: nearest }
