# 400 decals. Each is its own pass, scissored to its box or skipped when that is out of view.
size: [640, 360]
background: [0.36, 0.42, 0.52]
cameras:
  main: { position: [4.6, 3.9, 6.2], target: [-0.3, 0.55, -0.6], fov: 34 }
  plan: { position: [0, 12, 0], target: [0, 0, 0], orthographic: 8 }
lights:
  - { type: directional, direction: [2, -1.7, -2.2], color: [1, 0.93, 0.8], intensity: 3 }
entities:
  floor: { mesh: plane, material: Concrete, scale: 60 }
  back_wall: { mesh: cube, material: Plaster, position: [-4, 2, -3.15], scale: [22, 4, 0.3] }
  step: { mesh: cube, material: Plaster, position: [-2.2, 0.15, -2.2], scale: [3, 0.3, 1.6] }
  ball: { mesh: sphere, material: Plaster, position: [0.9, 0.7, -1.3], scale: 1.4 }
  crate: { mesh: cube, material: Plaster, position: [-2.2, 0.5, 0.9], scale: 1, rotation: [0, 20, 0] }
RenderFeatures:
  - feature: Decals
    settings:
      decals:
        - { shape: stripes, color: [1.5, 0.9, 0.02], position: [0.5, 0, 2.34], size: [9, 0.4], depth: 0.1 }
        - { shape: arrow, color: [0.05, 0.06, 0.08], position: [2.6, 0, 1.3], size: 0.8, angle: 90, depth: 0.1 }
        - { shape: arrow, color: [0.05, 0.06, 0.08], position: [2, 0, 1.3], size: 0.8, angle: 90, depth: 0.1 }
        - { shape: sigil, color: [0.02, 0.08, 0.2], position: [-0.2, 0, 0.6], size: 2.6, depth: 0.1 }
        - shape: [splat, splat, splat, splat, ring, star]
          color: &paints [[1, 0.05, 0.2], [0.02, 0.5, 0.9], [1, 0.7, 0.03], [0.05, 0.75, 0.45], [0.5, 0.15, 0.85]]
          position: [-2, 1.3, -3]
          direction: [0, 0, -1]
          count: 56
          area: [11, 2.4]
          size: 1.4
          vary: 0.75
        - shape: splat
          color: *paints
          position: [0.9, 0.8, -1.2]
          direction: [-0.5, -0.7, -0.8]
          depth: 1.6
          count: 9
          area: [1.2, 1.2]
          size: 0.8
          vary: 0.5
        - { shape: splat, color: *paints, position: [-0.6, 0.1, -1.9], count: 31, area: [8, 2], size: 1.1, vary: 0.7 }
        - { shape: disc, color: *paints, position: [0, 0.1, -1], count: 300, area: [13, 6], size: 0.11, vary: 0.8 }
