import package::pattern::pattern;

fn fragment(in: ScreenData) -> vec4f {
    if material.strength * camera.position.x <= 0.0 {
        return textureLoad(source, vec2i(in.position.xy), 0);
    }
    return pattern(in.uv);
}
