mask: { type: texture }
