import zero::prelude::normalize_or;
import zero::view::{is_sky, view_position};

fn depth_at(pixel: vec2i) -> f32 {
    return textureLoad(depth, pixel, 0);
}

fn position_at(pixel: vec2i) -> vec3f {
    return view_position((vec2f(pixel) + 0.5) / camera.size, depth_at(pixel));
}

// How badly the two pixels on one side predict this one. Across a flat surface, depth is linear on the screen.
fn misfit(pixel: vec2i, step: vec2i) -> f32 {
    let next = pixel + step;
    let is_missing = any(next < vec2i()) || any(next >= vec2i(camera.size)) || is_sky(depth_at(next));
    return select(abs(2.0 * depth_at(next) - depth_at(next + step) - depth_at(pixel)), 2.0, is_missing);
}

// The way along the surface, taken from the side that is part of it, so that an edge does not bend it.
fn slope(pixel: vec2i, step: vec2i) -> vec3f {
    let side = select(-1, 1, misfit(pixel, step) <= misfit(pixel, -step));
    return normalize_or(position_at(pixel + step * side) - position_at(pixel), vec3f()) * f32(side);
}

fn fragment(in: ScreenData) -> vec4f {
    let pixel = vec2i(in.position.xy);
    if is_sky(depth_at(pixel)) {
        return vec4f();
    }
    let back = select(-position_at(pixel), vec3f(0.0, 0.0, 1.0), camera.orthographic != 0u);
    let normal = normalize_or(cross(slope(pixel, vec2i(0, 1)), slope(pixel, vec2i(1, 0))), normalize(back));
    let facing = select(-normal, normal, dot(normal, back) >= 0.0);
    return vec4f(normalize((camera.inv_view * vec4f(facing, 0.0)).xyz), 0.0);
}
