depth: { type: texture, sample: depth }
