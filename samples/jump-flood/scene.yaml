# Sharp corners, thin rods and far objects all get a line of the same width.
size: [640, 360]
background: [0.12, 0.1, 0.22]
cameras:
  main: { position: [0, 2.6, 8], target: [0, 1.15, 0], fov: 29 }
  plan: { position: [5, 7, 6], target: [0, 0.8, -0.5], orthographic: 5.5 }
lights:
  - { type: directional, direction: [1.5, -3, -2], color: [1, 0.9, 0.85], intensity: 2.6 }
entities:
  floor: { mesh: plane, material: Floor, scale: 400 }
  die: { mesh: cube, material: Coral, position: [-2.25, 1.1, 0], scale: 1.05, rotation: [35, 25, 45] }
  hub: { mesh: sphere, material: Ivory, position: [0.2, 1.3, 0], scale: 0.75 }
  rod1: { mesh: cube, material: Ivory, position: [0.2, 1.3, 0], scale: [0.05, 2.2, 0.05], rotation: [10, 0, 20] }
  rod2: { mesh: cube, material: Ivory, position: [0.2, 1.3, 0], scale: [0.05, 2.2, 0.05], rotation: [15, 0, -45] }
  rod3: { mesh: cube, material: Ivory, position: [0.2, 1.3, 0], scale: [0.05, 2.2, 0.05], rotation: [0, 20, 80] }
  near: { mesh: sphere, material: Coral, position: [2.3, 0.475, 0.8], scale: 0.95 }
  middle: { mesh: sphere, material: Coral, position: [3.1, 1.15, -3.5], scale: 0.7 }
  far: { mesh: sphere, material: Coral, position: [3.6, 1.95, -9], scale: 0.5 }
RenderFeatures:
  - feature: JumpFlood
    settings:
      select: [die, hub, rod1, rod2, rod3, near, middle, far]
      color: [0.15, 1, 0.75]
      gap: 4
      width: 4
      glow: 22
