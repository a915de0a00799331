# A shrine on a lake at dusk, drawn with eight of the samples' features and one of its own.
# Give it `--frames 8` or more, so that temporal anti-aliasing can settle.
size: [1280, 720]
background: [0.13, 0.12, 0.25]
cameras:
  main: { position: [4.9, 3.9, 12.2], target: [-1.35, 1.85, 0], fov: 38 }
  plan: { position: [-9, 11, 12], target: [0, 1, 1], orthographic: 11, size: [320, 180] }
lights:
  - { type: directional, direction: [0.76, -0.2, 0.65], color: [1, 0.45, 0.18], intensity: 5 }
  - { type: point, position: [0, 1.55, 0], color: [0.1, 0.8, 1], intensity: 5, range: 8 }
  - { type: point, position: [0.3, 3.3, 1.3], color: [0.3, 0.8, 1], intensity: 4, range: 8 }
  - { type: point, position: [-2.9, 1.5, 2.9], color: [1, 0.45, 0.12], intensity: 5, range: 7 }
  - { type: point, position: [2.9, 1.5, 2.9], color: [1, 0.45, 0.12], intensity: 5, range: 7 }
  - { type: directional, direction: [-0.5, -0.7, -0.6], color: [0.55, 0.55, 1], intensity: 0.7 }
entities:
  terrace: { mesh: cube, material: Paving, position: [0, -0.05, 0], scale: [7.2, 0.7, 7.2] }
  dais: { mesh: cube, material: Paving, position: [0, 0.41, 0], scale: [4.8, 0.22, 4.8] }
  altar_foot: { mesh: cube, material: Stone, position: [0, 0.59, 0], scale: [1.1, 0.14, 1.1] }
  altar: { mesh: cube, material: Stone, position: [0, 0.84, 0], scale: [0.75, 0.36, 0.75] }
  relic: { mesh: cube, material: Relic, position: [0, 2.45, 0], scale: 0.85, rotation: [35.3, 20, 45] }
  shard1: { mesh: cube, material: Relic, position: [-0.42, 3.3, 0.1], scale: 0.2, rotation: [20, 40, 10] }
  shard2: { mesh: cube, material: Relic, position: [1.1, 2.05, 0.2], scale: 0.24, rotation: [50, 10, 30] }
  shard3: { mesh: cube, material: Relic, position: [0.85, 3.2, -0.3], scale: 0.14, rotation: [10, 70, 40] }
  left_shoe: { mesh: cube, material: Slate, position: [-1.85, 0.72, -1.75], scale: [0.58, 0.4, 0.58] }
  left_post: { mesh: cube, material: Lacquer, position: [-1.8, 2.7, -1.75], scale: [0.38, 3.8, 0.38], rotation: [0, 0, -1.5] }
  left_eave: { mesh: cube, material: Slate, position: [-2.3, 4.84, -1.75], scale: [1.4, 0.18, 0.66], rotation: [0, 0, -8] }
  left_lantern_foot: { mesh: cube, material: Stone, position: [-2.9, 0.37, 2.9], scale: [0.55, 0.14, 0.55] }
  left_lantern_stem: { mesh: cube, material: Stone, position: [-2.9, 0.79, 2.9], scale: [0.22, 0.7, 0.22] }
  left_lantern_tray: { mesh: cube, material: Stone, position: [-2.9, 1.18, 2.9], scale: [0.46, 0.08, 0.46] }
  left_lantern: { mesh: cube, material: Flame, position: [-2.9, 1.39, 2.9], scale: [0.28, 0.34, 0.28] }
  left_lantern_roof: { mesh: cube, material: Slate, position: [-2.9, 1.605, 2.9], scale: [0.62, 0.09, 0.62] }
  left_lantern_cap: { mesh: cube, material: Slate, position: [-2.9, 1.7, 2.9], scale: [0.26, 0.1, 0.26] }
  right_shoe: { mesh: cube, material: Slate, position: [1.85, 0.72, -1.75], scale: [0.58, 0.4, 0.58] }
  right_post: { mesh: cube, material: Lacquer, position: [1.8, 2.7, -1.75], scale: [0.38, 3.8, 0.38], rotation: [0, 0, 1.5] }
  right_eave: { mesh: cube, material: Slate, position: [2.3, 4.84, -1.75], scale: [1.4, 0.18, 0.66], rotation: [0, 0, 8] }
  right_lantern_foot: { mesh: cube, material: Stone, position: [2.9, 0.37, 2.9], scale: [0.55, 0.14, 0.55] }
  right_lantern_stem: { mesh: cube, material: Stone, position: [2.9, 0.79, 2.9], scale: [0.22, 0.7, 0.22] }
  right_lantern_tray: { mesh: cube, material: Stone, position: [2.9, 1.18, 2.9], scale: [0.46, 0.08, 0.46] }
  right_lantern: { mesh: cube, material: Flame, position: [2.9, 1.39, 2.9], scale: [0.28, 0.34, 0.28] }
  right_lantern_roof: { mesh: cube, material: Slate, position: [2.9, 1.605, 2.9], scale: [0.62, 0.09, 0.62] }
  right_lantern_cap: { mesh: cube, material: Slate, position: [2.9, 1.7, 2.9], scale: [0.26, 0.1, 0.26] }
  tie: { mesh: cube, material: Lacquer, position: [0, 3.83, -1.75], scale: [4.8, 0.26, 0.2] }
  tablet: { mesh: cube, material: Slate, position: [0, 4.19, -1.75], scale: [0.36, 0.46, 0.24] }
  lintel: { mesh: cube, material: Lacquer, position: [0, 4.53, -1.75], scale: [5.2, 0.26, 0.46] }
  ridge: { mesh: cube, material: Slate, position: [0, 4.745, -1.75], scale: [3.3, 0.18, 0.66] }
  step1: { mesh: cube, material: Stone, position: [0, -0.125, 4.5], scale: [1.5, 0.55, 0.95], rotation: [0, 4, 0] }
  step2: { mesh: cube, material: Stone, position: [0.25, -0.125, 5.85], scale: [1.5, 0.55, 0.95], rotation: [0, -9, 0] }
  ruin1: { mesh: cube, material: Stone, position: [-7, 0.85, -1], scale: [0.7, 2.3, 0.7], rotation: [3, 20, 5] }
  ruin2: { mesh: cube, material: Stone, position: [-8.1, 0.25, 0.2], scale: [0.6, 1.1, 0.6], rotation: [-4, 50, -6] }
  ruin3: { mesh: cube, material: Stone, position: [4.6, 1.1, -5.5], scale: [0.75, 2.8, 0.75], rotation: [2, 15, -4] }
  float1: { mesh: cube, material: Flame, position: [-4.9, 0.08, 4.4], scale: [0.17, 0.22, 0.17], rotation: [0, 20, 0] }
  float2: { mesh: cube, material: Flame, position: [-6.3, 0.08, 2.6], scale: [0.17, 0.22, 0.17], rotation: [0, 50, 0] }
  float3: { mesh: cube, material: Flame, position: [-3, 0.08, 6.2], scale: [0.17, 0.22, 0.17], rotation: [0, 0, 0] }
  float4: { mesh: cube, material: Flame, position: [5, 0.08, 1.8], scale: [0.17, 0.22, 0.17], rotation: [0, 30, 0] }
  float5: { mesh: cube, material: Flame, position: [-9, 0.08, -4], scale: [0.17, 0.22, 0.17], rotation: [0, 10, 0] }
RenderFeatures:
  - { feature: Lake, settings: { sun: [-0.76, 0.062, -0.65] } }
  - { feature: ../ambient-occlusion/AmbientOcclusion, settings: { strength: 2 } }
  - feature: ../decals/Decals
    settings:
      decals:
        - shape: leaf
          color: [[1, 0.12, 0.05], [1.3, 0.5, 0.06], [0.8, 0.05, 0.08]]
          position: [0, 0.4, 0.4]
          depth: 0.4
          count: 220
          area: [8.5, 8]
          size: 0.34
          vary: 0.5
        - { shape: sigil, color: &aqua [0.05, 0.8, 1], glow: 3, position: [0, 0.52, 0], size: 4.4, depth: 0.1 }
        - { shape: ring, color: *aqua, glow: 3, position: [0, 1.02, 0], size: 0.6, depth: 0.1 }
        - &way { shape: arrow, color: *aqua, glow: 2, position: [0, 0.15, 4.5], size: 0.45, depth: 0.1 }
        - { <<: *way, position: [0.25, 0.15, 5.85], angle: -9 }
        - { shape: star, color: [1, 0.6, 0.1], glow: 2, position: [0, 4.18, -1.6], direction: [0, 0, -1], size: 0.28 }
  - feature: ../volumes/Volumes
    settings:
      volumes:
        - { shape: light, position: [0, 2.2, 0], size: 5.5, color: *aqua, density: 2.2 }
        - &halo { shape: light, position: [-2.9, 1.4, 2.9], size: 3, color: [1, 0.4, 0.1], density: 4 }
        - { <<: *halo, position: [2.9, 1.4, 2.9] }
  - feature: ../outline/Outline
    settings:
      select: [relic, shard1, shard2, shard3]
      color: [0.4, 3.2, 4.5]
      width: 3
      wireframe: 0.5
      wireframe_color: [0.2, 1.2, 1.6]
  - { feature: ../taa/TemporalAA }
  - feature: ../particles/Particles
    settings:
      count: 900
      lifetime: 6
      position: [0, 1.2, 0]
      radius: 0.9
      velocity: [0, 0.4, 0]
      spread: 1.7
      gravity: [0, 0.55, 0]
      drag: 1
      turbulence: 0.35
      ground: 0.52
      young: [1, 6, 8]
      old: [0.15, 0.8, 2.4]
      size: 0.02
      streak: 0
  - { feature: ../bloom/Bloom, settings: { strength: 0.6, threshold: 0.8 } }
  - { feature: ../post/Post, settings: { distortion: 0, fringe: 0.002, shadows: [0.9, 1, 1.1], grain: 0.02 } }
