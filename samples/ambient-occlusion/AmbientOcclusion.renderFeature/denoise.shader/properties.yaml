visibility: { type: texture, filter: nearest }
half_depth: { type: texture, filter: nearest }
normal: { type: texture }
