# The main camera stands inside the ground fog. The other sees each volume from outside.
size: [640, 360]
background: [0.012, 0.02, 0.045]
cameras:
  main: { position: [0.7, 1, 7.5], target: [-0.1, 1.55, 0], fov: 42 }
  above: { position: [12, 10, 10], target: [0, 0.5, -3], orthographic: 13 }
lights:
  - { type: directional, direction: [1, -1.5, 1], color: [0.4, 0.6, 1], intensity: 0.5 }
  - { type: point, position: [-1.5, 2.3, 1.5], color: [1, 0.5, 0.15], intensity: 9 }
  - { type: point, position: [1.5, 2.3, -2.5], color: [1, 0.5, 0.15], intensity: 9 }
  - { type: point, position: [-1.5, 2.3, -6.5], color: [1, 0.5, 0.15], intensity: 9 }
entities:
  floor: { mesh: plane, material: Stone, scale: 200 }
  left1: { mesh: cube, material: Stone, position: [-2.9, 2.25, 2.5], scale: [0.6, 4.5, 0.6] }
  right1: { mesh: cube, material: Stone, position: [2.9, 2.25, 2.5], scale: [0.6, 4.5, 0.6] }
  left2: { mesh: cube, material: Stone, position: [-2.9, 2.25, -0.7], scale: [0.6, 4.5, 0.6] }
  right2: { mesh: cube, material: Stone, position: [2.9, 2.25, -0.7], scale: [0.6, 4.5, 0.6] }
  left3: { mesh: cube, material: Stone, position: [-2.9, 2.25, -3.9], scale: [0.6, 4.5, 0.6] }
  right3: { mesh: cube, material: Stone, position: [2.9, 2.25, -3.9], scale: [0.6, 4.5, 0.6] }
  left4: { mesh: cube, material: Stone, position: [-2.9, 2.25, -7.1], scale: [0.6, 4.5, 0.6] }
  right4: { mesh: cube, material: Stone, position: [2.9, 2.25, -7.1], scale: [0.6, 4.5, 0.6] }
  left5: { mesh: cube, material: Stone, position: [-2.9, 2.25, -10.3], scale: [0.6, 4.5, 0.6] }
  right5: { mesh: cube, material: Stone, position: [2.9, 2.25, -10.3], scale: [0.6, 4.5, 0.6] }
  post1: { mesh: cube, material: Stone, position: [-1.5, 1.1, 1.5], scale: [0.06, 2.2, 0.06] }
  lamp1: { mesh: sphere, material: Lamp, position: [-1.5, 2.3, 1.5], scale: 0.2 }
  post2: { mesh: cube, material: Stone, position: [1.5, 1.1, -2.5], scale: [0.06, 2.2, 0.06] }
  lamp2: { mesh: sphere, material: Lamp, position: [1.5, 2.3, -2.5], scale: 0.2 }
  post3: { mesh: cube, material: Stone, position: [-1.5, 1.1, -6.5], scale: [0.06, 2.2, 0.06] }
  lamp3: { mesh: sphere, material: Lamp, position: [-1.5, 2.3, -6.5], scale: 0.2 }
  plinth: { mesh: cube, material: Stone, position: [0, 0.4, -9], scale: [1.4, 0.8, 1.4] }
  globe: { mesh: sphere, material: Stone, position: [0, 1.6, -9], scale: 1.6 }
RenderFeatures:
  - feature: Volumes
    settings:
      volumes:
        - { shape: cloud, position: [0, 2, -13], size: [16, 12, 7], color: [0.1, 0.42, 0.55], density: 0.5 }
        - { shape: fog, position: [0, 0, -2], size: [14, 2.6, 24], color: [0.07, 0.14, 0.24], density: 0.2 }
        - &lamp { shape: light, position: [-1.5, 2.3, -6.5], size: 5, color: [1, 0.45, 0.12], density: 3.5 }
        - { <<: *lamp, position: [1.5, 2.3, -2.5] }
        - { <<: *lamp, position: [-1.5, 2.3, 1.5] }
