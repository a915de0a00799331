// What tracing and resolving must agree on.

// The pixels from one ray to the next. A ray starts at the top left pixel of those that it stands for.
@if(HALF) const STRIDE = 2;
@else const STRIDE = 1;

// 0 for a mirror, whose pixels keep their own rays, and 1 where neighbours share out the directions of the lobe.
fn sharing(roughness: f32) -> f32 {
    return smoothstep(0.04, 0.14, roughness);
}

// The width of a pixel at a point in view space.
fn pixel_size(point: vec3f) -> f32 {
    return select(-point.z, 1.0, camera.orthographic != 0u) * 2.0 / (abs(camera.proj[1].y) * camera.size.y);
}

// Depth that is 0 for the sky and 1 at the near plane, whichever way the host's runs. It is linear along a ray on screen.
fn nearness(point: vec3f) -> f32 {
    let clip = camera.proj * vec4f(point, 1.0);
    return select(clip.z / clip.w, 1.0 - clip.z / clip.w, camera.far_depth > 0.5);
}
