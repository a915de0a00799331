strength: { type: float }
color: { type: color }
# In pixels.
width: { type: float }
gap: { type: float }
glow: { type: float }
mask: { type: texture }
offsets: { type: texture }
