import zero::view::linear_depth;

struct Layer {
    @location(0) sum: vec4f,
    @location(1) showing: f32,
}

// Each material's shaded colour comes through here. A nearer one counts for more, which stands in for being on top.
fn finish(color: vec4f, in: FragmentData) -> Layer {
    let opacity = saturate(color.a);
    let nearness = 8.0 / max(linear_depth(in.position.z), 1e-3);
    // The limits keep a sum of many bright layers within a half float.
    let weight = opacity * clamp(nearness * nearness * nearness * nearness, 0.01, 30.0);
    return Layer(vec4f(min(color.rgb, vec3f(100.0)), 1.0) * weight, 1.0 - opacity);
}
