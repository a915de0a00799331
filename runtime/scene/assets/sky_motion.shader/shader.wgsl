import zero::view::{camera_motion, is_sky};

fn fragment(in: ScreenData) -> vec4<f32> {
    let here = textureLoad(depth, vec2<i32>(in.position.xy), 0);
    if !is_sky(here) {
        discard;
    }
    return vec4(camera_motion(in.uv, here), 0.0, 0.0);
}
