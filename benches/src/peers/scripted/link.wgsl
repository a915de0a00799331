// `link` of shaders.wgsl.
fn fragment(in: ScreenData) -> vec4f {
    let clip = in.uv * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0);
    let before = textureSampleLevel(source, source_sampler, clip * 0.49 + 0.5, 0.0);
    return fract(before + material.color + clip.xyxy * 0.1);
}
