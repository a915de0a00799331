# Straight lines show the lens, and pale surfaces show the grade.
size: [640, 360]
background: [0.14, 0.2, 0.28]
cameras:
  main: { position: [0, 1.5, 6], target: [0, 1.6, 0], fov: 52 }
  side: { position: [7, 6, 8], target: [0, 1.2, -2], orthographic: 8 }
lights:
  - { type: directional, direction: [-2.4, -1.5, -1.3], color: [1, 0.96, 0.9], intensity: 5.5 }
entities:
  floor: { mesh: plane, material: Concrete, scale: 400 }
  left1: { mesh: cube, material: Concrete, position: [-2.7, 1.6, 2], scale: [0.35, 3.2, 0.35] }
  right1: { mesh: cube, material: Concrete, position: [2.7, 1.6, 2], scale: [0.35, 3.2, 0.35] }
  beam1: { mesh: cube, material: Concrete, position: [0, 3.35, 2], scale: [6.4, 0.3, 0.35] }
  left2: { mesh: cube, material: Concrete, position: [-2.7, 1.6, -0.4], scale: [0.35, 3.2, 0.35] }
  right2: { mesh: cube, material: Concrete, position: [2.7, 1.6, -0.4], scale: [0.35, 3.2, 0.35] }
  beam2: { mesh: cube, material: Concrete, position: [0, 3.35, -0.4], scale: [6.4, 0.3, 0.35] }
  left3: { mesh: cube, material: Concrete, position: [-2.7, 1.6, -2.8], scale: [0.35, 3.2, 0.35] }
  right3: { mesh: cube, material: Concrete, position: [2.7, 1.6, -2.8], scale: [0.35, 3.2, 0.35] }
  beam3: { mesh: cube, material: Concrete, position: [0, 3.35, -2.8], scale: [6.4, 0.3, 0.35] }
  left4: { mesh: cube, material: Concrete, position: [-2.7, 1.6, -5.2], scale: [0.35, 3.2, 0.35] }
  right4: { mesh: cube, material: Concrete, position: [2.7, 1.6, -5.2], scale: [0.35, 3.2, 0.35] }
  beam4: { mesh: cube, material: Concrete, position: [0, 3.35, -5.2], scale: [6.4, 0.3, 0.35] }
  left5: { mesh: cube, material: Concrete, position: [-2.7, 1.6, -7.6], scale: [0.35, 3.2, 0.35] }
  right5: { mesh: cube, material: Concrete, position: [2.7, 1.6, -7.6], scale: [0.35, 3.2, 0.35] }
  beam5: { mesh: cube, material: Concrete, position: [0, 3.35, -7.6], scale: [6.4, 0.3, 0.35] }
  plinth: { mesh: cube, material: Concrete, position: [0, 0.125, -0.4], scale: [1.8, 0.25, 1.8] }
  ball: { mesh: sphere, material: Red, position: [0, 1, -0.4], scale: 1.5 }
RenderFeatures:
  - feature: Post
    settings:
      distortion: 0.3
      fringe: 0.014
      contrast: 1.3
      shadows: [0.45, 1, 1.25]
      highlights: [1.25, 0.98, 0.68]
      vignette: 0.6
      grain: 0.1
