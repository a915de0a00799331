source: { type: texture, sample: depth }
