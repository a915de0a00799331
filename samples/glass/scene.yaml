# Three panes pass through each other, so no order of drawing them is right. Solid glass stands in front.
size: [640, 360]
background: [0.5, 0.54, 0.62]
cameras:
  main: { position: [1.4, 2.5, 7], target: [0, 0.8, 0], fov: 27 }
  side: { position: [-5, 4, 6], target: [0, 0.8, 0], orthographic: 4.2 }
lights:
  - { type: directional, direction: [1.5, -2.4, -2], color: [1, 0.94, 0.84], intensity: 2.2 }
entities:
  floor: { mesh: plane, material: Tiles, scale: 40 }
  wall: { mesh: cube, material: Plaster, position: [0, 2, -2.6], scale: [16, 4, 0.2] }
  slat1: { mesh: cube, material: Slat, position: [0, 0.3, -2.48], scale: [16, 0.1, 0.04] }
  slat2: { mesh: cube, material: Slat, position: [0, 0.7, -2.48], scale: [16, 0.1, 0.04] }
  slat3: { mesh: cube, material: Slat, position: [0, 1.1, -2.48], scale: [16, 0.1, 0.04] }
  slat4: { mesh: cube, material: Slat, position: [0, 1.5, -2.48], scale: [16, 0.1, 0.04] }
  slat5: { mesh: cube, material: Slat, position: [0, 1.9, -2.48], scale: [16, 0.1, 0.04] }
  slat6: { mesh: cube, material: Slat, position: [0, 2.3, -2.48], scale: [16, 0.1, 0.04] }
  rose: { mesh: quad, material: Rose, position: [-2.2, 0.95, -0.3], scale: [1.5, 1.9, 1], rotation: [0, 52, 0] }
  azure: { mesh: quad, material: Azure, position: [-1.05, 1.05, -0.8], scale: [1.3, 2.1, 1], rotation: [0, -35, 0] }
  lemon: { mesh: quad, material: Lemon, position: [-1.6, 0.9, -0.55], scale: [2.9, 0.65, 1], rotation: [0, 22, 12] }
  ball: { mesh: sphere, material: Crystal, position: [0.5, 0.75, 0.6], scale: 1.5 }
  marble: { mesh: sphere, material: Amber, position: [-0.5, 0.35, 1.7], scale: 0.7 }
  block: { mesh: cube, material: Block, position: [2.1, 0.8, 0], scale: [1, 1.6, 0.6], rotation: [0, -28, 0] }
RenderFeatures:
  - { feature: Glass, settings: { panes: [rose, azure, lemon], solids: [Crystal, Amber, Block] } }
