strength: { type: float }
table: { type: texture, dimension: 3d }
source: { type: texture }
