fn fragment(in: ScreenData) -> vec4f {
    let pixel = vec2i(in.position.xy);
    let total = min(textureLoad(sum, pixel, 0), vec4f(65504.0));
    return vec4f(total.rgb / max(total.a, 1e-5), 1.0 - textureLoad(showing, pixel, 0).r);
}
