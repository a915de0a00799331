import super::super::filters::spread;

fn fragment(in: ScreenData) -> vec4f {
    if material.strength <= 0.0 {
        discard;
    }
    return vec4f(spread(in.uv) * material.tint.rgb * material.strength, 0.0);
}
