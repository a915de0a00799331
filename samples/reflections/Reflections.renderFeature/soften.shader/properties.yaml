finer: { type: texture }
