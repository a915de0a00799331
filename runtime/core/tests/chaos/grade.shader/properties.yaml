strength: { type: float }
# What leaves the target as it is, under the blend of the pass.
rest: { type: vec4 }
source: { type: texture }
