entities: { type: texture, sample: uint }
wanted: { type: uint, count: 64 }
count: { type: uint }
