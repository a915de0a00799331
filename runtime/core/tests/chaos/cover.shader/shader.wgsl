import package::pattern::pattern;

fn fragment(in: ScreenData) -> vec4f {
    if material.strength <= 0.0 {
        return material.rest;
    }
    return pattern(in.uv);
}
