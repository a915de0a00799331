strength: { type: float }
plane: { type: vec4 }
# Head on. Every surface reflects more at a glancing angle.
reflectance: { type: float, default: 0.9 }
tint: { type: color, default: [1, 1, 1, 1] }
picture: { type: texture }
