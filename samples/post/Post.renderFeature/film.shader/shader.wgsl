// From -1 to 1, most often near 0, and new on every frame.
fn noise(pixel: vec2u) -> f32 {
    var bits = pixel.x * 0x9e3779b9u + pixel.y * 0x7f4a7c15u + frame.index * 0x632be5abu;
    bits = (bits ^ (bits >> 16u)) * 0x85ebca6bu;
    bits = (bits ^ (bits >> 13u)) * 0xc2b2ae35u;
    return (f32(bits >> 16u) - f32(bits & 0xffffu)) / 65535.0;
}

// Both effects multiply the picture, so this pass never has to read it.
fn fragment(in: ScreenData) -> vec4f {
    if material.grain <= 0.0 && material.vignette <= 0.0 {
        discard;
    }
    let offset = (in.uv - 0.5) * 2.0;
    let shade = 1.0 - material.vignette * smoothstep(0.2, 2.0, dot(offset, offset));
    // A coarser layer clumps the grain, as on film.
    let pixel = vec2u(in.position.xy);
    let grain = 0.7 * noise(pixel) + 0.5 * noise(pixel / 2u + 50000u);
    return vec4f(vec3f(shade * max(1.0 + grain * material.grain, 0.0)), 1.0);
}
