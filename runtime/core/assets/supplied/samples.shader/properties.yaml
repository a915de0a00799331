source: { type: texture, sample: depth, multisampled: true }
