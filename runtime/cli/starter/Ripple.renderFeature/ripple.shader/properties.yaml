# yaml-language-server: $schema=../../.framewright/properties.schema.json
depth: { type: texture, sample: depth }
center: { type: vec3 }
radius: { type: float, default: 1 }
height: { type: float, default: 0.1 }
rings: { type: float, default: 4 }
phase: { type: float }
color: { type: color }
strength: { type: float }
