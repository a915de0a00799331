# The shares of the picture, from darkest to brightest, between which it is metered.
percentiles: { type: vec2 }
# In stops.
compensation: { type: float }
limits: { type: vec2 }
# Per second, when the scene has become brighter, and darker.
speeds: { type: vec2 }
histogram: { type: buffer, element: u32 }
previous: { type: texture, filter: nearest }
exposure: { type: texture, access: write, format: rgba32float }
