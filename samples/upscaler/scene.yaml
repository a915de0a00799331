# A quarter of the pixels is drawn. The fence and the stays are about one of them wide. Render it with `--frames 32`.
size: [640, 360]
renderScale: 0.5
background: [0.36, 0.56, 0.88]
cameras:
  main: { position: [3.6, 1.4, 8.6], target: [0, 1.75, 0], fov: 31 }
  side: { position: [-5, 4, 8], target: [0, 1.6, 0], orthographic: 5.6, renderScale: 0.75 }
lights:
  - { type: directional, direction: [1.4, -2, -1.8], color: [1, 0.93, 0.8], intensity: 2.6 }
script: turn.luau
entities:
  field: { mesh: plane, material: Grass, scale: 600 }
  barn: { mesh: cube, material: Rust, position: [-2.9, 0.7, -1.5], scale: [2, 1.4, 2.4] }
  gable: { mesh: cube, material: Rust, position: [-2.9, 1.4, -1.5], scale: [1.41, 1.41, 2.39], rotation: [0, 0, 45] }
  roof1: { mesh: cube, material: White, position: [-3.47, 1.88, -1.5], scale: [1.7, 0.06, 2.6], rotation: [0, 0, 45] }
  roof2: { mesh: cube, material: White, position: [-2.33, 1.88, -1.5], scale: [1.7, 0.06, 2.6], rotation: [0, 0, -45] }
  door: { mesh: cube, material: Iron, position: [-2.9, 0.5, -0.3], scale: [0.7, 1, 0.04] }
  mast: { mesh: cube, material: Iron, position: [1.2, 1.4, -0.5], scale: [0.08, 2.8, 0.08] }
  stay1: { mesh: cube, material: Iron, position: [0.75, 1.2, -0.5], scale: [0.025, 2.56, 0.025], rotation: [0, 0, -20.5] }
  stay2: { mesh: cube, material: Iron, position: [1.65, 1.2, -0.5], scale: [0.025, 2.56, 0.025], rotation: [0, 0, 20.5] }
  hub: { mesh: sphere, material: Rust, position: [1.2, 2.8, -0.38], scale: 0.26 }
  sail1: { mesh: cube, material: White, position: [1.2, 2.8, -0.4], scale: [0.09, 2, 0.02] }
  sail2: { mesh: cube, material: White, position: [1.2, 2.8, -0.4], scale: [0.09, 2, 0.02] }
  sail3: { mesh: cube, material: White, position: [1.2, 2.8, -0.4], scale: [0.09, 2, 0.02] }
  sail4: { mesh: cube, material: White, position: [1.2, 2.8, -0.4], scale: [0.09, 2, 0.02] }
  rail1: { mesh: cube, material: White, position: [0.4, 0.55, 1.5], scale: [6, 0.03, 0.03] }
  rail2: { mesh: cube, material: White, position: [0.4, 0.25, 1.5], scale: [6, 0.03, 0.03] }
  post1: { mesh: cube, material: White, position: [-2.4, 0.35, 1.53], scale: [0.035, 0.7, 0.02] }
  post2: { mesh: cube, material: White, position: [-2.0, 0.35, 1.53], scale: [0.035, 0.7, 0.02] }
  post3: { mesh: cube, material: White, position: [-1.6, 0.35, 1.53], scale: [0.035, 0.7, 0.02] }
  post4: { mesh: cube, material: White, position: [-1.2, 0.35, 1.53], scale: [0.035, 0.7, 0.02] }
  post5: { mesh: cube, material: White, position: [-0.8, 0.35, 1.53], scale: [0.035, 0.7, 0.02] }
  post6: { mesh: cube, material: White, position: [-0.4, 0.35, 1.53], scale: [0.035, 0.7, 0.02] }
  post7: { mesh: cube, material: White, position: [0.0, 0.35, 1.53], scale: [0.035, 0.7, 0.02] }
  post8: { mesh: cube, material: White, position: [0.4, 0.35, 1.53], scale: [0.035, 0.7, 0.02] }
  post9: { mesh: cube, material: White, position: [0.8, 0.35, 1.53], scale: [0.035, 0.7, 0.02] }
  post10: { mesh: cube, material: White, position: [1.2, 0.35, 1.53], scale: [0.035, 0.7, 0.02] }
  post11: { mesh: cube, material: White, position: [1.6, 0.35, 1.53], scale: [0.035, 0.7, 0.02] }
  post12: { mesh: cube, material: White, position: [2.0, 0.35, 1.53], scale: [0.035, 0.7, 0.02] }
  post13: { mesh: cube, material: White, position: [2.4, 0.35, 1.53], scale: [0.035, 0.7, 0.02] }
  post14: { mesh: cube, material: White, position: [2.8, 0.35, 1.53], scale: [0.035, 0.7, 0.02] }
  post15: { mesh: cube, material: White, position: [3.2, 0.35, 1.53], scale: [0.035, 0.7, 0.02] }
RenderFeatures:
  - { feature: Upscaler }
