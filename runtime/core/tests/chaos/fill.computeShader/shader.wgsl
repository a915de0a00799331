import package::nearby::nearby;

@compute @workgroup_size(4, 2)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(result);
    if id.x < size.x && id.y < size.y {
        textureStore(result, id.xy, nearby((vec2f(id.xy) + 0.5) / vec2f(size)));
    }
}
