# One camera is in the shade of an arcade and one in full sun. Each finds its own exposure.
size: [640, 360]
background: [0.7, 1, 1.7]
cameras:
  main: { position: [-1.3, 1.4, 6.5], target: [0.4, 1.3, 0], fov: 45 }
  outside: { position: [12, 5, 9], target: [1, 1, -2], fov: 35 }
lights:
  - { type: directional, direction: [-3, -1.3, 0.9], color: [1, 0.85, 0.62], intensity: 45 }
  # These stand in for the sunlight that bounces off the floor.
  - { type: point, position: [0.3, 0.5, 3], color: [1, 0.62, 0.33], intensity: 20 }
  - { type: point, position: [0.2, 0.5, -2.5], color: [1, 0.62, 0.33], intensity: 20 }
  - { type: point, position: [0, 0.5, -8], color: [1, 0.62, 0.33], intensity: 20 }
entities:
  floor: { mesh: plane, material: Tile, scale: 200 }
  wall: { mesh: cube, material: Stucco, position: [-2.6, 1.6, -2], scale: [0.3, 3.2, 20] }
  roof: { mesh: cube, material: Stucco, position: [-0.4, 3.35, -2], scale: [4.8, 0.3, 20] }
  end: { mesh: cube, material: Stucco, position: [-0.4, 1.6, -11.8], scale: [4.4, 3.2, 0.4] }
  beam: { mesh: cube, material: Stucco, position: [1.6, 2.9, -2], scale: [0.6, 0.6, 20] }
  pier1: { mesh: cube, material: Stucco, position: [1.6, 1.3, 6.2], scale: [0.5, 2.6, 0.7] }
  pier2: { mesh: cube, material: Stucco, position: [1.6, 1.3, 4.2], scale: [0.5, 2.6, 0.7] }
  pier3: { mesh: cube, material: Stucco, position: [1.6, 1.3, 2.2], scale: [0.5, 2.6, 0.7] }
  pier4: { mesh: cube, material: Stucco, position: [1.6, 1.3, 0.2], scale: [0.5, 2.6, 0.7] }
  pier5: { mesh: cube, material: Stucco, position: [1.6, 1.3, -1.8], scale: [0.5, 2.6, 0.7] }
  pier6: { mesh: cube, material: Stucco, position: [1.6, 1.3, -3.8], scale: [0.5, 2.6, 0.7] }
  pier7: { mesh: cube, material: Stucco, position: [1.6, 1.3, -5.8], scale: [0.5, 2.6, 0.7] }
  pier8: { mesh: cube, material: Stucco, position: [1.6, 1.3, -7.8], scale: [0.5, 2.6, 0.7] }
  pier9: { mesh: cube, material: Stucco, position: [1.6, 1.3, -9.8], scale: [0.5, 2.6, 0.7] }
  plinth: { mesh: cube, material: Stucco, position: [-0.6, 0.3, 0.4], scale: [0.8, 0.6, 0.8] }
  urn: { mesh: sphere, material: Glaze, position: [-0.6, 1.075, 0.4], scale: 0.95 }
  bench: { mesh: cube, material: Glaze, position: [-2.1, 0.225, -3], scale: [0.6, 0.45, 2.4] }
RenderFeatures:
  - { feature: AutoExposure, settings: { compensation: 0.5, chart: true, log: true } }
