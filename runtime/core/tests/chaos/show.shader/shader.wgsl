fn fragment(in: ScreenData) -> vec4f {
    return vec4f(f32(counts[u32(in.position.x) % 4u] % 16u) / 16.0);
}
