import super::super::filters::spread;

// Blending, unlike adding, keeps the total light the same however many mips there are.
fn fragment(in: ScreenData) -> vec4f {
    // Mips fade out below eight rows, so the glow reaches equally far across a view of any size.
    let rows = camera.size.y / material.span;
    if rows <= 4.0 {
        discard;
    }
    return vec4f(spread(in.uv), material.scatter * saturate(log2(rows / 4.0)));
}
