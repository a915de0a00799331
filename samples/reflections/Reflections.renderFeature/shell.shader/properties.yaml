thickness: { type: float }
depth: { type: texture, sample: depth }
