// Reads as far from its own place as a reach of 2 allows.
fn nearby(uv: vec2f) -> vec4f {
    let size = vec2f(textureDimensions(source));
    let loaded = textureLoad(source, vec2i(uv * size) + vec2i(2, -2), 0);
    let filtered = textureSampleLevel(source, source_sampler, uv + vec2f(-2.0, 2.0) / size, 0.0);
    return fract(loaded.wxyz * 0.6 + filtered * 0.7 + vec4f(uv, 0.3, 0.6) * material.strength);
}
