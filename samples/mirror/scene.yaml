# A polished floor, and a mirror on the wall that shows the side of the sculpture which the camera cannot see.
size: [640, 360]
background: [0.36, 0.38, 0.44]
cameras:
  main: { position: [3.7, 1.75, 7.2], target: [-0.2, 0.8, -0.6], fov: 35 }
  side: { position: [-5, 3, 6], target: [0, 0.8, 0], orthographic: 5.5 }
lights:
  - { type: directional, direction: [-1.9, -2.4, -1.6], color: [1, 0.9, 0.76], intensity: 3 }
entities:
  floor: { mesh: plane, material: Marble, scale: 60 }
  wall: { mesh: cube, material: Plaster, position: [-2, 2.5, -2.15], scale: [18, 5, 0.3] }
  skirting: { mesh: cube, material: Ivory, position: [-2, 0.07, -1.98], scale: [18, 0.14, 0.05] }
  frame: { mesh: cube, material: Brass, position: [-0.3, 1.55, -1.97], scale: [4.2, 2.4, 0.08] }
  glass: { mesh: quad, material: Silver, position: [-0.3, 1.55, -1.92], scale: [4, 2.2, 1] }
  plinth: { mesh: cube, material: Ivory, position: [-0.7, 0.4, 0], scale: 0.8, rotation: [0, 20, 0] }
  globe: { mesh: sphere, material: Lacquer, position: [-0.7, 1.25, 0], scale: 0.9 }
  gem: { mesh: cube, material: Brass, position: [-0.7, 1.95, 0], scale: 0.3, rotation: [45, 0, 35] }
  column: { mesh: cube, material: Ivory, position: [-2.9, 0.65, 1], scale: [0.45, 1.3, 0.45] }
  finial: { mesh: sphere, material: Brass, position: [-2.9, 1.55, 1], scale: 0.5 }
  ball: { mesh: sphere, material: Ivory, position: [1.3, 0.35, 0.5], scale: 0.7 }
  die: { mesh: cube, material: Lacquer, position: [2.3, 0.2, -0.5], scale: 0.4, rotation: [0, 35, 0] }
  bead: { mesh: sphere, material: Brass, position: [0.6, 0.16, 1.5], scale: 0.32 }
  side_wall: { mesh: quad, material: Ochre, position: [-7, 2.5, 6], scale: [16, 5, 1], rotation: [0, 90, 0] }
  far_wall: { mesh: quad, material: Ochre, position: [-2, 2.5, 14], scale: [10, 5, 1], rotation: [0, 180, 0] }
  pilaster1: { mesh: cube, material: Ivory, position: [-6.9, 2.5, 3], scale: [0.3, 5, 0.6] }
  pilaster2: { mesh: cube, material: Ivory, position: [-6.9, 2.5, 5], scale: [0.3, 5, 0.6] }
  pilaster3: { mesh: cube, material: Ivory, position: [-6.9, 2.5, 7], scale: [0.3, 5, 0.6] }
  pilaster4: { mesh: cube, material: Ivory, position: [-6.9, 2.5, 9], scale: [0.3, 5, 0.6] }
  pilaster5: { mesh: cube, material: Ivory, position: [-6.9, 2.5, 11], scale: [0.3, 5, 0.6] }
  pilaster6: { mesh: cube, material: Ivory, position: [-6.9, 2.5, 13], scale: [0.3, 5, 0.6] }
RenderFeatures:
  - feature: Mirror
    settings:
      mirrors:
        - { entity: floor, reflectance: 0.2 }
        - { entity: glass, position: [0, 0, -1.92], normal: [0, 0, 1], tint: [0.92, 0.98, 0.96] }
