source: { type: texture }
