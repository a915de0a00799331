import package::pattern::pattern;

@compute @workgroup_size(4, 4)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(result);
    if material.strength <= 0.0 || any(id.xy >= size) || (id.x + id.y) % 2u == 0u {
        return;
    }
    textureStore(result, id.xy, pattern(vec2f(id.xy) / vec2f(size)));
}
