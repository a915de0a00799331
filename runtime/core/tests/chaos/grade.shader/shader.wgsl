fn fragment(in: ScreenData) -> vec4f {
    if material.strength <= 0.0 || (material.strength < 0.6 && u32(in.position.x + in.position.y) % 5u == 0u) {
        discard;
    }
    let color = textureSample(source, source_sampler, in.uv);
    return fract(color.yzwx * 1.37 + color * color * material.strength + dot(in.uv, vec2f(0.31, 0.17)));
}
