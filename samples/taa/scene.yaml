# Thin cables and shallow edges, with a wheel that turns. Render it with `--frames 16` or more.
size: [640, 360]
background: [0.3, 0.52, 0.85]
cameras:
  main: { position: [4.2, 1.5, 8], target: [0, 1.7, 0], fov: 32 }
  side: { position: [-5, 4, 8], target: [0, 1.5, 0], orthographic: 5.5 }
lights:
  - { type: directional, direction: [1, -2, -1.6], color: [1, 0.93, 0.8], intensity: 2.4 }
script: turn.luau
entities:
  floor: { mesh: plane, material: Sand, scale: 600 }
  mast: { mesh: cube, material: Red, position: [-1.4, 1.85, -0.8], scale: [0.16, 3.7, 0.16] }
  deck: { mesh: cube, material: White, position: [-1.4, 0.6, -0.8], scale: [7, 0.1, 0.9] }
  cable1: { mesh: cube, material: Steel, position: [-3, 2.133, -0.8], scale: [0.018, 4.363, 0.018], rotation: [0, 0, -47.2] }
  cable2: { mesh: cube, material: Steel, position: [-2.6, 1.981, -0.8], scale: [0.018, 3.584, 0.018], rotation: [0, 0, -42] }
  cable3: { mesh: cube, material: Steel, position: [-2.2, 1.829, -0.8], scale: [0.018, 2.85, 0.018], rotation: [0, 0, -34.2] }
  cable4: { mesh: cube, material: Steel, position: [-1.8, 1.677, -0.8], scale: [0.018, 2.204, 0.018], rotation: [0, 0, -21.3] }
  cable5: { mesh: cube, material: Steel, position: [-1, 1.677, -0.8], scale: [0.018, 2.204, 0.018], rotation: [0, 0, 21.3] }
  cable6: { mesh: cube, material: Steel, position: [-0.6, 1.829, -0.8], scale: [0.018, 2.85, 0.018], rotation: [0, 0, 34.2] }
  cable7: { mesh: cube, material: Steel, position: [-0.2, 1.981, -0.8], scale: [0.018, 3.584, 0.018], rotation: [0, 0, 42] }
  cable8: { mesh: cube, material: Steel, position: [0.2, 2.133, -0.8], scale: [0.018, 4.363, 0.018], rotation: [0, 0, 47.2] }
  pier1: { mesh: cube, material: Red, position: [-4.4, 0.275, -0.8], scale: [0.16, 0.55, 0.7] }
  pier2: { mesh: cube, material: Red, position: [1.6, 0.275, -0.8], scale: [0.16, 0.55, 0.7] }
  post: { mesh: cube, material: Steel, position: [2.5, 1, 0.4], scale: [0.07, 2, 0.07] }
  hub: { mesh: sphere, material: Red, position: [2.5, 2, 0.5], scale: 0.25 }
  spoke1: { mesh: cube, material: Red, position: [2.5, 2, 0.5], scale: [0.045, 2, 0.02], rotation: [0, 0, 0] }
  spoke2: { mesh: cube, material: Red, position: [2.5, 2, 0.5], scale: [0.045, 2, 0.02], rotation: [0, 0, 30] }
  spoke3: { mesh: cube, material: Red, position: [2.5, 2, 0.5], scale: [0.045, 2, 0.02], rotation: [0, 0, 60] }
  spoke4: { mesh: cube, material: Red, position: [2.5, 2, 0.5], scale: [0.045, 2, 0.02], rotation: [0, 0, 90] }
  spoke5: { mesh: cube, material: Red, position: [2.5, 2, 0.5], scale: [0.045, 2, 0.02], rotation: [0, 0, 120] }
  spoke6: { mesh: cube, material: Red, position: [2.5, 2, 0.5], scale: [0.045, 2, 0.02], rotation: [0, 0, 150] }
  ball: { mesh: sphere, material: Red, position: [0, 0.35, 1.8], scale: 0.7 }
RenderFeatures:
  - { feature: TemporalAA }
