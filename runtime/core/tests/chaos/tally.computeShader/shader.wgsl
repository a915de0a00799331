import package::pattern::pattern;

// The counts stay small, so that they can size a dispatch or a draw. Or-ing makes them the same in any order.
@compute @workgroup_size(4)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if material.strength <= 0.0 {
        return;
    }
    let value = u32(pattern(vec2f(id.xy) / 8.0).x * 4.0) + earlier[(id.x + 1u) % 4u];
    atomicOr(&counts[id.x % 4u], value % 4u);
}
