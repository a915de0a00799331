import package::pattern::pattern;

fn vertex(v: VertexData) -> VertexData {
    var moved = v;
    moved.position = v.position * (1.0 + material.strength) + f32(v.instance) * 0.4;
    return moved;
}

fn fragment(in: FragmentData) -> vec4f {
    return pattern(in.uv);
}
