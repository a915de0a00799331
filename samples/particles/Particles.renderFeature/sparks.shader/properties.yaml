strength: { type: float }
young: { type: color }
old: { type: color }
size: { type: float }
# The seconds of travel that a streak shows.
streak: { type: float }
softness: { type: float }
particles: { type: buffer, element: Particle }
living: { type: buffer, element: u32 }
depth: { type: texture, sample: depth }
