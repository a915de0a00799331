color: { type: color }
