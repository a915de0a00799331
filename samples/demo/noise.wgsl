// From 0 to 1, and the same for every point of a unit cell.
fn cell_noise(point: vec2f) -> f32 {
    let cell = bitcast<vec2u>(vec2i(floor(point)));
    var bits = cell.x * 0x27d4eb2fu ^ cell.y * 0x165667b1u;
    bits = (bits ^ (bits >> 15u)) * 0x2c1b3c6du;
    return f32(((bits ^ (bits >> 12u)) * 0x297a2d39u) >> 8u) / 16777216.0;
}

fn smooth_noise(point: vec2f) -> f32 {
    let t = smoothstep(vec2f(), vec2f(1.0), fract(point));
    let near = mix(cell_noise(point), cell_noise(point + vec2f(1.0, 0.0)), t.x);
    return mix(near, mix(cell_noise(point + vec2f(0.0, 1.0)), cell_noise(point + 1.0), t.x), t.y);
}

fn rough_noise(point: vec2f) -> f32 {
    let broad = smooth_noise(point) * 8.0 + smooth_noise(point * 2.1 + 5.0) * 4.0;
    return (broad + smooth_noise(point * 4.3 + 9.0) * 2.0 + smooth_noise(point * 8.9 + 3.0)) / 15.0;
}
