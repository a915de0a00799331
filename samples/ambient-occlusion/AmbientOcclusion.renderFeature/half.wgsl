// A half-resolution texel stands for the top left pixel of its four. All of this works in view space.

import zero::view::view_position;

fn last_texel() -> vec2i {
    return vec2i(textureDimensions(half_depth)) - 1;
}

fn texel_position(texel: vec2i) -> vec3f {
    return view_position((vec2f(texel * 2) + 0.5) / camera.size, textureLoad(half_depth, texel, 0).r);
}

fn view_normal(pixel: vec2i) -> vec3f {
    return (camera.view * vec4f(textureLoad(normal, pixel, 0).xyz, 0.0)).xyz;
}

// The width of a pixel at a point.
fn pixel_size(point: vec3f) -> f32 {
    return select(-point.z, 1.0, camera.orthographic != 0u) * 2.0 / (abs(camera.proj[1].y) * camera.size.y);
}

// How surely a texel shows the same surface as a point: it must lie in the point's plane and face the same way.
fn likeness(texel: vec2i, point: vec3f, facing: vec3f) -> f32 {
    let off_plane = dot(texel_position(texel) - point, facing) / pixel_size(point);
    let aligned = saturate(dot(view_normal(texel * 2), facing));
    return (aligned * aligned + 0.01) / (1.0 + min(off_plane * off_plane, 1e6));
}
