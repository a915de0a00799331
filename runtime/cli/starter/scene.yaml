# yaml-language-server: $schema=.framewright/scene.schema.json
# Run `framewright view scene.yaml`, then edit any file here and save.
size: [1080, 720]
shadowSize: 1024

cameras:
  main: { position: [5.2, 4.6, 8], target: [0.2, -0.15, 0.1], fov: 34 }
  above: { position: [0, 10, 0], target: [0, 0, 0], orthographic: 7 }

# With no `lights`, `background` or `environment`, a built-in studio lights the scene.
entities:
  floor: { mesh: cube, position: [0, -0.1, 0], scale: [6, 0.2, 6], material: Floor }
  ball: { mesh: sphere, position: [-1.2, 0.8, 0.4], scale: 1.6, material: Gold }
  box: { mesh: cube, position: [1.1, 0.6, -1.4], rotation: [0, 20, 0], scale: 1.2, material: Paint }
  spark: { mesh: sphere, scale: 0.3, material: Glow } # drive.luau moves it

RenderFeatures:
  - { feature: Ripple, settings: { center: [1.3, 0, 1.2] } }

script: drive.luau
