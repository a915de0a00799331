// The two filters of Jimenez's "Next Generation Post Processing in Call of Duty: Advanced Warfare". Both read `source`.

fn tap(uv: vec2f, x: f32, y: f32) -> vec3f {
    let color = textureSampleLevel(source, source_sampler, uv + vec2f(x, y) / vec2f(textureDimensions(source)), 0.0);
    // One infinite pixel would otherwise spread over the whole screen.
    return clamp(color.rgb, vec3f(), vec3f(65504.0));
}

fn brightest(color: vec3f) -> f32 {
    return max(color.r, max(color.g, color.b));
}

// The mean of four taps, weighted. With `karis` above 0, bright boxes count for less, so lone pixels do not flicker.
fn box(sum: vec3f, share: f32, karis: f32) -> vec4f {
    return vec4f(sum * 0.25, 1.0) * (share / (1.0 + karis * brightest(sum * 0.25)));
}

// Thirteen taps, as five overlapping boxes.
fn shrink(uv: vec2f, karis: f32) -> vec3f {
    let middle = tap(uv, 0.0, 0.0);
    let left = tap(uv, -2.0, 0.0);
    let right = tap(uv, 2.0, 0.0);
    let top = tap(uv, 0.0, -2.0);
    let bottom = tap(uv, 0.0, 2.0);
    let sum = box(tap(uv, -1.0, -1.0) + tap(uv, 1.0, -1.0) + tap(uv, -1.0, 1.0) + tap(uv, 1.0, 1.0), 0.5, karis)
        + box(middle + left + top + tap(uv, -2.0, -2.0), 0.125, karis)
        + box(middle + right + top + tap(uv, 2.0, -2.0), 0.125, karis)
        + box(middle + left + bottom + tap(uv, -2.0, 2.0), 0.125, karis)
        + box(middle + right + bottom + tap(uv, 2.0, 2.0), 0.125, karis);
    return sum.rgb / sum.a;
}

// A tent, three texels wide.
fn spread(uv: vec2f) -> vec3f {
    let sides = tap(uv, -1.0, 0.0) + tap(uv, 1.0, 0.0) + tap(uv, 0.0, -1.0) + tap(uv, 0.0, 1.0);
    let corners = tap(uv, -1.0, -1.0) + tap(uv, 1.0, -1.0) + tap(uv, -1.0, 1.0) + tap(uv, 1.0, 1.0);
    return (tap(uv, 0.0, 0.0) * 4.0 + sides * 2.0 + corners) / 16.0;
}
