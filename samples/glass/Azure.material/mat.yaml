shader: pbr
properties: { base_color: [0.02, 0.4, 0.95, 0.62], roughness: 0.2 }
render: { blend: alpha, cull: none, depthWrite: false }
