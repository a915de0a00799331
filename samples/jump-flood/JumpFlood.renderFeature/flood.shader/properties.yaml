# In pixels.
jump: { type: int }
offsets: { type: texture }
