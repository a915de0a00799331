# One simulation, seen by both cameras.
size: [640, 360]
background: [0.012, 0.016, 0.035]
cameras:
  main: { position: [2.5, 1.9, 7], target: [0, 1.35, 0], fov: 33 }
  plan: { position: [-5, 7, 5], target: [0, 1, 0], orthographic: 6 }
lights:
  - { type: point, position: [0, 1.3, 0], color: [1, 0.45, 0.12], intensity: 12 }
  - { type: directional, direction: [1, -0.7, -0.8], color: [0.3, 0.5, 1], intensity: 0.7 }
entities:
  floor: { mesh: plane, material: Slate, scale: 200 }
  base: { mesh: cube, material: Slate, position: [0, 0.075, 0], scale: [0.7, 0.15, 0.7] }
  nozzle: { mesh: cube, material: Iron, position: [0, 0.3, 0], scale: [0.2, 0.3, 0.2] }
  ball: { mesh: sphere, material: Iron, position: [-2, 0.5, -0.3], scale: 1 }
  crate: { mesh: cube, material: Iron, position: [2, 0.45, -1], scale: 0.9, rotation: [0, 20, 0] }
  brick: { mesh: cube, material: Iron, position: [1.6, 0.2, 1.4], scale: 0.4, rotation: [0, -20, 0] }
RenderFeatures:
  - feature: Particles
    settings: { position: [0, 0.45, 0], velocity: [0, 6, 0], spread: 2.1, count: 4000, size: 0.009, young: [14, 6, 1.5] }
