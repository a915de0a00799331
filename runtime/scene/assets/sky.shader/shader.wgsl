import zero::view::{is_sky, view_ray};

const PI = 3.14159265;

fn fragment(in: ScreenData) -> vec4<f32> {
    let pixel = vec2<i32>(in.position.xy);
    // An entity whose material writes no depth is still there.
    if !is_sky(textureLoad(depth, pixel, 0)) || textureLoad(entity, pixel, 0).r != 0u {
        discard;
    }
    let size = vec2<f32>(textureDimensions(panorama));
    if size.x * size.y == 1.0 {
        return textureLoad(panorama, vec2(0), 0);
    }
    let ray = view_ray(in.uv);
    // Rows stop half a texel short of the poles, where the sampler would wrap to the other one.
    let row = clamp(acos(clamp(ray.y, -1.0, 1.0)) / PI, 0.5 / size.y, 1.0 - 0.5 / size.y);
    let column = atan2(ray.x, -ray.z) / (2.0 * PI) + 0.5 + material.turn;
    return textureSampleLevel(panorama, panorama_sampler, vec2(column, row), 0.0);
}
