import super::super::filters::shrink;

fn fragment(in: ScreenData) -> vec4f {
    return vec4f(shrink(in.uv, 0.0), 1.0);
}
