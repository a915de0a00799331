count: { type: uint }
lifetime: { type: float }
# The time in lifetimes, split so that it stays exact however long the game runs.
cycles: { type: uint }
phase: { type: float }
position: { type: vec3 }
radius: { type: float }
velocity: { type: vec3 }
spread: { type: float }
gravity: { type: vec3 }
drag: { type: float }
turbulence: { type: float }
ground: { type: float }
particles: { type: buffer, element: Particle, access: read_write }
# How many live in each group.
totals: { type: buffer, element: "atomic<u32>", access: read_write }
