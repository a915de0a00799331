# A hall whose floor is polished on the left and honed on the right.
size: [640, 360]
background: [0.1, 0.12, 0.16]
cameras:
  main: { position: [0, 1.35, 7.6], target: [0, 0.4, -1], fov: 32 }
  side: { position: [9, 6, 17.5], target: [0.3, 0.1, 0], orthographic: 3.6 }
lights:
  - { type: directional, direction: [0.8, -1, -0.9], color: [1, 0.93, 0.82], intensity: 2.6 }
  - { type: point, position: [3.5, 2.5, 2], color: [0.5, 0.75, 1], intensity: 14 }
entities:
  floor: { mesh: plane, material: Floor, scale: 40 }
  wall: { mesh: cube, material: Wall, position: [0, 5, -5.2], scale: [40, 10, 0.4] }
  pier1: { mesh: cube, material: Ivory, position: [-6, 1.3, -4.7], scale: [0.45, 2.6, 0.6] }
  pier2: { mesh: cube, material: Ivory, position: [-3.6, 1.3, -4.7], scale: [0.45, 2.6, 0.6] }
  pier3: { mesh: cube, material: Ivory, position: [-1.2, 1.3, -4.7], scale: [0.45, 2.6, 0.6] }
  pier4: { mesh: cube, material: Ivory, position: [1.2, 1.3, -4.7], scale: [0.45, 2.6, 0.6] }
  pier5: { mesh: cube, material: Ivory, position: [3.6, 1.3, -4.7], scale: [0.45, 2.6, 0.6] }
  pier6: { mesh: cube, material: Ivory, position: [6, 1.3, -4.7], scale: [0.45, 2.6, 0.6] }
  beam: { mesh: cube, material: Ivory, position: [0, 2.75, -4.7], scale: [13, 0.3, 0.7] }
  lamp1: { mesh: cube, material: Warm, position: [-4.8, 1.2, -4.95], scale: [0.16, 1.9, 0.1] }
  lamp2: { mesh: cube, material: Cool, position: [-2.4, 1.2, -4.95], scale: [0.16, 1.9, 0.1] }
  lamp3: { mesh: cube, material: Warm, position: [0, 1.2, -4.95], scale: [0.16, 1.9, 0.1] }
  lamp4: { mesh: cube, material: Cool, position: [2.4, 1.2, -4.95], scale: [0.16, 1.9, 0.1] }
  lamp5: { mesh: cube, material: Warm, position: [4.8, 1.2, -4.95], scale: [0.16, 1.9, 0.1] }
  block: { mesh: cube, material: Lacquer, position: [-2.35, 0.45, -0.3], scale: 0.9, rotation: [0, 32, 0] }
  pearl: { mesh: sphere, material: Ivory, position: [-2.35, 1.18, -0.3], scale: 0.56 }
  globe: { mesh: sphere, material: Jade, position: [-0.45, 0.6, -0.8], scale: 1.2 }
  plinth: { mesh: cube, material: Ivory, position: [2.35, 0.4, -0.3], scale: 0.8, rotation: [0, -25, 0] }
  ball: { mesh: sphere, material: Lacquer, position: [2.35, 1.15, -0.3], scale: 0.7 }
RenderFeatures:
  - { feature: Reflections, settings: { quality: high } }
