# What white light becomes over one unit of glass.
tint: { type: color, default: [1, 1, 1, 1] }
ior: { type: float, default: 1.5 }
# How far the index of blue is above that of red.
dispersion: { type: float, default: 0.02 }
# The way straight through it, in world units.
thickness: { type: float, default: 1 }
# 1 for a ball, whose far side curves the other way, and 0 for a slab.
roundness: { type: float, default: 1 }
# How far beyond the glass the background is taken to be.
backdrop: { type: float, default: 0.5 }
# The feature sets these three. Without it, the glass is only tinted.
strength: { type: float }
behind: { type: texture }
depth: { type: texture, sample: depth }
