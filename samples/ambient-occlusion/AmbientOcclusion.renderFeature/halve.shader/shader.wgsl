// Picks one depth in four. An average would be a surface that does not exist.
fn fragment(in: ScreenData) -> f32 {
    return textureLoad(depth, vec2i(in.position.xy) * 2, 0);
}
