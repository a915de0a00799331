# A robot and a crate are selected. The wall hides part of each.
size: [640, 360]
background: [0.22, 0.27, 0.38]
cameras:
  main: { position: [3.4, 3.1, 6.6], target: [0.1, 1, 0], fov: 27 }
  plan: { position: [-6, 7, 6], target: [0, 0.8, 0], orthographic: 4.6 }
lights:
  - { type: directional, direction: [1.6, -2.6, -2], color: [1, 0.92, 0.8], intensity: 2.8 }
entities:
  floor: { mesh: plane, material: Floor, scale: 200 }
  body: { mesh: sphere, material: Shell, position: [-0.35, 0.75, -0.3], scale: 1.5 }
  head: { mesh: cube, material: Shell, position: [-0.35, 1.755, -0.3], scale: [0.85, 0.55, 0.7], rotation: [0, 10, 0] }
  visor: { mesh: cube, material: Teal, position: [-0.29, 1.77, 0.04], scale: [0.65, 0.2, 0.06], rotation: [0, 10, 0] }
  aerial: { mesh: cube, material: Teal, position: [-0.55, 2.195, -0.3], scale: [0.03, 0.35, 0.03] }
  tip: { mesh: sphere, material: Teal, position: [-0.55, 2.395, -0.3], scale: 0.13 }
  crate: { mesh: cube, material: Teal, position: [1.75, 0.525, -0.5], scale: 1.05, rotation: [0, -8, 0] }
  wall: { mesh: cube, material: Wall, position: [1.15, 0.55, 0.75], scale: [1.7, 1.1, 0.2] }
  block: { mesh: cube, material: Wall, position: [-2.3, 0.4, -0.2], scale: 0.8, rotation: [0, 25, 0] }
  ball: { mesh: sphere, material: Wall, position: [-1.5, 0.275, 1.2], scale: 0.55 }
  tower: { mesh: cube, material: Wall, position: [-3, 0.85, -2.6], scale: [0.9, 1.7, 0.9] }
RenderFeatures:
  - feature: Outline
    settings:
      select: [body, head, visor, aerial, tip, crate]
      width: 3
      xray: 0.85
      wireframe: 0.22
      wireframe_color: [0.02, 0.04, 0.08]
