environment: { type: texture, dimension: cube }
