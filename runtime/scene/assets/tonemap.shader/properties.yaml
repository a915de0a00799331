shaded: { type: texture }
curve: { type: uint }
