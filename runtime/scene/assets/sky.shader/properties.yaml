depth: { type: texture, sample: depth }
entity: { type: texture, sample: uint }
panorama: { type: texture, wrap: repeat }
turn: { type: float }
