// Halves the picture under a tent filter, for rough reflections to read.

fn fragment(in: ScreenData) -> vec4f {
    let step = 0.75 / vec2f(textureDimensions(finer));
    var sum = vec4f();
    for (var tap = 0u; tap < 4u; tap++) {
        let corner = vec2f(vec2u(tap & 1u, tap >> 1u)) * 2.0 - 1.0;
        sum += textureSampleLevel(finer, finer_sampler, in.uv + corner * step, 0.0);
    }
    return sum / 4.0;
}
