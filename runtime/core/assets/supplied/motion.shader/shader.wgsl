import zero::view::camera_motion;

fn fragment(in: ScreenData) -> vec2f {
    return camera_motion(in.uv, textureLoad(depth, vec2i(in.position.xy), 0));
}
