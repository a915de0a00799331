shader: pbr
properties: { base_color: [1, 0.72, 0.03, 0.62], roughness: 0.2 }
render: { blend: alpha, cull: none, depthWrite: false }
