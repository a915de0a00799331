// `decal` of shaders.wgsl, with its box in world space and an early-out for the idle proof to find.
fn fragment(in: ScreenData) -> vec4f {
    if material.color.a <= 0.0 {
        return vec4f();
    }
    let wall = (in.uv * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0)) * 10.0;
    let eye = camera.position.xy;
    let inside = all(wall >= material.low.xy - eye) && all(wall <= material.high.xy - eye);
    return select(vec4f(), material.color * textureSampleLevel(source, source_sampler, wall, 0.0), inside);
}
