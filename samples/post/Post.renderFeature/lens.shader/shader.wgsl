const TAPS = 6;

fn fragment(in: ScreenData) -> vec4f {
    if material.distortion == 0.0 && material.fringe == 0.0 {
        discard;
    }
    let offset = in.uv - 0.5;
    let from_centre = offset * camera.size * 2.0 / length(camera.size);
    let squared = dot(from_centre, from_centre);
    // Zooms just enough that no pixel looks outside the picture.
    let bend = (1.0 + material.distortion * squared) / (1.0 + max(material.distortion, 0.0));

    // Each wavelength bends by its own amount. A few across the spectrum give a smear, where three would give ghosts.
    var sum = vec4f();
    var weights = vec4f();
    for (var tap = 0; tap < TAPS; tap++) {
        let wavelength = (f32(tap) + 0.5) / f32(TAPS);
        let weight = vec4f(saturate(1.0 - 2.5 * abs(wavelength - vec3f(0.1, 0.5, 0.9))), 1.0);
        let uv = 0.5 + offset * bend * (1.0 - material.fringe * squared * (1.0 - wavelength));
        sum += textureSampleLevel(source, source_sampler, uv, 0.0) * weight;
        weights += weight;
    }
    return sum / weights;
}
