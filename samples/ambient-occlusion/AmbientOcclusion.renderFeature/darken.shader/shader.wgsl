fn fragment(in: ScreenData) -> vec4f {
    if material.strength <= 0.0 {
        discard;
    }
    return vec4f(textureLoad(visible, vec2i(in.position.xy), 0).r);
}
