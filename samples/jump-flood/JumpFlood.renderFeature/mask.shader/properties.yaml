through_walls: { type: bool }
depth: { type: texture, sample: depth }
