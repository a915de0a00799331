shader: tiles
