finer: { type: texture, filter: nearest }
