shader: Glass.renderFeature/solid
render: { blend: premultiplied, depthWrite: false }
properties: { tint: [0.4, 0.85, 0.72], thickness: 0.6, roundness: 0 }
