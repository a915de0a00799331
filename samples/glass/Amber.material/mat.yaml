shader: Glass.renderFeature/solid
render: { blend: premultiplied, depthWrite: false }
properties: { tint: [1, 0.42, 0.05], thickness: 0.7, backdrop: 1.8 }
