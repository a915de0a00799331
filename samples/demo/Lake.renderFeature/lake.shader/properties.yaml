sun: { type: vec3 }
shaded: { type: texture }
depth: { type: texture, sample: depth }
