// Reaches the smallest and the largest values that a target holds.
fn fragment(in: ScreenData) -> vec4f {
    let color = fract(min(abs(textureLoad(source, vec2i(in.position.xy), 0)), vec4f(6e4)));
    let curved = mix(pow(color + 0.01, vec4f(2.2)), sqrt(color), material.strength);
    return curved * vec4f(1.0, 3e-5, -2.9, 1.0);
}
