shader: Glass.renderFeature/solid
render: { blend: premultiplied, depthWrite: false }
properties: { tint: [0.93, 0.97, 0.98], thickness: 1.5, ior: 1.5, backdrop: 2.6 }
