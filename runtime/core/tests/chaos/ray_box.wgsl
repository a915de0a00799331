import zero::view::world_position;

// Whether a pixel's ray meets the pass's box between the near and far planes.
fn meets_box(uv: vec2f) -> bool {
    let start = world_position(uv, 1.0 - camera.far_depth);
    let ray = world_position(uv, camera.far_depth) - start;
    let safe_ray = select(ray, vec3f(1e-9), abs(ray) < vec3f(1e-9));
    let to_low = (material.low - start) / safe_ray;
    let to_high = (material.high - start) / safe_ray;
    let enter = min(to_low, to_high);
    let leave = max(to_low, to_high);
    return max(max(enter.x, enter.y), max(enter.z, 0.0)) <= min(min(leave.x, leave.y), min(leave.z, 0.99));
}
