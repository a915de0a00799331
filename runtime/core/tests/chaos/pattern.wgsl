// Depends on the pixel, on texels elsewhere and on the mip that is bound, and stays between 0 and 1.
fn pattern(uv: vec2f) -> vec4f {
    let moved = textureSampleLevel(source, source_sampler, fract(uv.yx + material.strength), 0.0);
    let blurred = textureSampleLevel(source, source_sampler, uv, 1.5);
    return fract(moved.yzwx * 0.7 + blurred * 0.4 + vec4f(uv, 0.3, 0.6) * material.strength);
}
