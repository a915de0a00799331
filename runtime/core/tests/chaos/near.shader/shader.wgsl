import package::nearby::nearby;

fn fragment(in: ScreenData) -> vec4f {
    return nearby(in.uv);
}
