// Copies depth between images that differ in format or size, on a quad that covers the screen.

struct Written {
    @builtin(frag_depth) depth: f32,
}

fn vertex_clip(v: VertexData) -> vec4f {
    return vec4f(v.position.xy * 2.0, 0.5, 1.0);
}

fn fragment(in: FragmentData) -> Written {
    let uv = in.world_position.xy * vec2f(1.0, -1.0) + 0.5;
    return Written(textureLoad(source, vec2i(uv * vec2f(textureDimensions(source))), 0));
}
