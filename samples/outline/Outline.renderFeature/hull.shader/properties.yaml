color: { type: color }
# In pixels: moves the whole mesh across the screen.
shift: { type: vec2 }
# In pixels: moves each vertex the way that its normal points on screen.
inflate: { type: float }
# In pixels' widths: moves the mesh towards the camera, or away if negative, without changing where it is seen.
pull: { type: float }
