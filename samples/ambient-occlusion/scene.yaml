# Lit only by an even sky, so every shade in the picture is the feature's.
size: [640, 360]
background: [0.95, 0.95, 0.97]
cameras:
  main: { position: [5.2, 3.8, 7], target: [0, 0.75, -0.3], fov: 27 }
  plan: { position: [-4, 7, 8], target: [0, 0.7, 0], orthographic: 5.5 }
entities:
  floor: { mesh: plane, material: Chalk, scale: 60 }
  wall: { mesh: cube, material: Chalk, position: [0, 4, -2.2], scale: [30, 8, 0.4] }
  stair1: { mesh: cube, material: Terracotta, position: [-0.9, 0.175, -1.2], scale: [0.45, 0.35, 1.6] }
  stair2: { mesh: cube, material: Terracotta, position: [-1.35, 0.35, -1.2], scale: [0.45, 0.7, 1.6] }
  stair3: { mesh: cube, material: Terracotta, position: [-1.8, 0.525, -1.2], scale: [0.45, 1.05, 1.6] }
  stair4: { mesh: cube, material: Terracotta, position: [-2.25, 0.7, -1.2], scale: [0.45, 1.4, 1.6] }
  stair5: { mesh: cube, material: Terracotta, position: [-2.7, 0.875, -1.2], scale: [0.45, 1.75, 1.6] }
  fin1: { mesh: cube, material: Sage, position: [0.2, 0.95, -1.65], scale: [0.16, 1.9, 0.7] }
  fin2: { mesh: cube, material: Sage, position: [0.75, 0.95, -1.65], scale: [0.16, 1.9, 0.7] }
  fin3: { mesh: cube, material: Sage, position: [1.3, 0.95, -1.65], scale: [0.16, 1.9, 0.7] }
  fin4: { mesh: cube, material: Sage, position: [1.85, 0.95, -1.65], scale: [0.16, 1.9, 0.7] }
  lintel: { mesh: cube, material: Sage, position: [1.025, 1.99, -1.6], scale: [2.1, 0.18, 0.8] }
  ball1: { mesh: sphere, material: Ochre, position: [0.9, 0.4, 0.1], scale: 0.8 }
  ball2: { mesh: sphere, material: Ochre, position: [1.7, 0.4, 0.1], scale: 0.8 }
  ball3: { mesh: sphere, material: Ochre, position: [1.3, 0.4, 0.793], scale: 0.8 }
  ball4: { mesh: sphere, material: Ochre, position: [1.3, 1.053, 0.331], scale: 0.8 }
  globe: { mesh: sphere, material: Chalk, position: [-0.9, 0.65, 0.6], scale: 1.3 }
  crate: { mesh: cube, material: Chalk, position: [-2.4, 0.375, 0.6], scale: 0.75, rotation: [0, 25, 0] }
  die: { mesh: cube, material: Sage, position: [0.1, 0.2, 1.6], scale: 0.4, rotation: [0, -15, 0] }
  marble: { mesh: sphere, material: Terracotta, position: [2.5, 0.225, -0.7], scale: 0.45 }
RenderFeatures:
  - { feature: AmbientOcclusion, settings: { strength: 1.8, radius: 1.4, slices: 3 } }
