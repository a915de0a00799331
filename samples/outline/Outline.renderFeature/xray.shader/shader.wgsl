import zero::view::direction_to_eye;

// A bright rim keeps the shape readable with no lighting, and scan lines tell it from what is really in view.
fn fragment(in: FragmentData) -> vec4f {
    let rim = 1.0 - abs(dot(in.normal, direction_to_eye(in.world_position)));
    let line = select(1.0, 0.7, u32(in.position.y) % 3u == 0u);
    return vec4f(material.color.rgb, material.color.a * mix(0.45, 1.0, rim) * line);
}
