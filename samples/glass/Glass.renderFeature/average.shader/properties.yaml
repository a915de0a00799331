sum: { type: texture }
showing: { type: texture }
