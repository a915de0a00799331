// Copies multisampled depth. Each instance of the quad writes one sample, which needs no sample-rate shading.

struct Written {
    @builtin(frag_depth) depth: f32,
    @builtin(sample_mask) mask: u32,
}

fn vertex_clip(v: VertexData) -> vec4f {
    return vec4f(v.position.xy * 2.0, 0.5, 1.0);
}

fn fragment(in: FragmentData) -> Written {
    return Written(textureLoad(source, vec2i(in.position.xy), in.instance), 1u << in.instance);
}
