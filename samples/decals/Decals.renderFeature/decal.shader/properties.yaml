strength: { type: float }
# From the world into the projector's box, which runs from -1 to 1. It projects along its -Z.
to_box: { type: mat4 }
shape: { type: uint }
# Varies the shapes that are irregular.
seed: { type: float }
color: { type: color }
# Zero for paint, which multiplies its target. Else the brightness of light, which is added.
glow: { type: float }
# The cosines of the angles at which a surface that turns away has no decal left, and still has all of it.
fade: { type: vec2 }
depth: { type: texture, sample: depth }
normal: { type: texture }
