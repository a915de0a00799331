# Neon tubes and small lamps, many times brighter than white.
size: [640, 360]
background: [0.004, 0.005, 0.012]
tonemap: neutral
cameras:
  main: { position: [2.6, 1.3, 7.6], target: [0, 1.25, 0], fov: 33 }
  side: { position: [-7, 4, 5], target: [0, 1, -1], orthographic: 6 }
lights:
  - { type: point, position: [-1.4, 1.5, 0.9], color: [1, 0.08, 0.35], intensity: 7 }
  - { type: point, position: [1.6, 1.5, 0.4], color: [0.05, 0.55, 1], intensity: 8 }
  - { type: point, position: [0, 2.2, -2.5], color: [0.4, 0.15, 1], intensity: 7 }
entities:
  floor: { mesh: plane, material: Floor, scale: 80 }
  ball: { mesh: sphere, material: Pearl, position: [0, 0.65, 0], scale: 1.3 }
  triangle1: { mesh: cube, material: Pink, position: [-0.829, 1.538, -0.6], scale: [0.045, 2.725, 0.045], rotation: [0, 0, 30] }
  triangle2: { mesh: cube, material: Pink, position: [-2.171, 1.538, -0.6], scale: [0.045, 2.725, 0.045], rotation: [0, 0, 150] }
  triangle3: { mesh: cube, material: Pink, position: [-1.5, 0.375, -0.6], scale: [0.045, 2.725, 0.045], rotation: [0, 0, 270] }
  diamond1: { mesh: cube, material: Blue, position: [2.175, 2.175, -1.2], scale: [0.045, 1.949, 0.045], rotation: [0, 0, 45] }
  diamond2: { mesh: cube, material: Blue, position: [0.825, 2.175, -1.2], scale: [0.045, 1.949, 0.045], rotation: [0, 0, 135] }
  diamond3: { mesh: cube, material: Blue, position: [0.825, 0.825, -1.2], scale: [0.045, 1.949, 0.045], rotation: [0, 0, 225] }
  diamond4: { mesh: cube, material: Blue, position: [2.175, 0.825, -1.2], scale: [0.045, 1.949, 0.045], rotation: [0, 0, 315] }
  lamp1: { mesh: sphere, material: Amber, position: [-1.6, 0.08, 1.6], scale: 0.16 }
  lamp2: { mesh: sphere, material: Amber, position: [1.7, 0.05, 1.9], scale: 0.1 }
  lamp3: { mesh: sphere, material: Amber, position: [2.6, 0.065, 0.4], scale: 0.13 }
  lamp4: { mesh: sphere, material: Amber, position: [0.4, 0.03, 2.4], scale: 0.06 }
RenderFeatures:
  - { feature: Bloom, settings: { strength: 0.45 } }
