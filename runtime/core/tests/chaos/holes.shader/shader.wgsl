import package::pattern::pattern;

fn fragment(in: ScreenData) -> vec4f {
    if material.strength <= 0.0 || (u32(in.position.x) + u32(in.position.y)) % 3u == 0u {
        discard;
    }
    return pattern(in.uv);
}
