# The most that the history may count for.
strength: { type: float }
# How many standard deviations from this frame's colours the history may lie.
tolerance: { type: float }
shaded: { type: texture }
# At full size. Its alpha is the weight of the samples that a pixel has gathered.
history: { type: texture }
motion: { type: texture }
depth: { type: texture, sample: depth }
