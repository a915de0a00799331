import package::pattern::pattern;
import zero::view::world_position;

// Changes every pixel whose ray meets the box between the near and far planes, and no other.
fn fragment(in: ScreenData) -> vec4f {
    if material.strength <= 0.0 {
        return material.rest;
    }
    let start = world_position(in.uv, 1.0 - camera.far_depth);
    let ray = world_position(in.uv, camera.far_depth) - start;
    let safe_ray = select(ray, vec3f(1e-9), abs(ray) < vec3f(1e-9));
    let to_low = (material.low - start) / safe_ray;
    let to_high = (material.high - start) / safe_ray;
    let enter = min(to_low, to_high);
    let leave = max(to_low, to_high);
    if max(max(enter.x, enter.y), max(enter.z, 0.0)) > min(min(leave.x, leave.y), min(leave.z, 0.99)) {
        return material.rest;
    }
    return fract(pattern(in.uv) + textureLoad(depth, vec2i(in.position.xy), 0));
}
