import zero::view::linear_depth;

// The mask has twice the camera's resolution, so it cannot share the scene's depth buffer and tests depth itself.
fn fragment(in: FragmentData) -> f32 {
    if material.through_walls != 0u {
        return 1.0;
    }
    let own = linear_depth(in.position.z);
    let slack = fwidth(own) + abs(own) * 0.002;
    if own - slack > linear_depth(textureLoad(depth, vec2i(in.position.xy) / 2, 0)) {
        discard;
    }
    return 1.0;
}
