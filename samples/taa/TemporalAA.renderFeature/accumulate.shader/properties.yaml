# The most that the history may count for.
strength: { type: float }
# How many standard deviations from this frame's colours the history may lie.
tolerance: { type: float }
shaded: { type: texture }
# Its alpha counts the frames that a pixel has gathered, so it is 0 when there is no history.
history: { type: texture }
motion: { type: texture }
depth: { type: texture, sample: depth }
