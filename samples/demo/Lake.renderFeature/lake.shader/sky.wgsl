import package::noise::rough_noise;

fn sky(ray: vec3f) -> vec3f {
    let to_sun = length(ray - normalize(material.sun));
    let warmth = exp(-to_sun * 2.2);
    let height = max(ray.y, 0.0);
    let horizon = mix(vec3f(0.42, 0.15, 0.24), vec3f(1.7, 0.52, 0.12), warmth);
    let middle = mix(vec3f(0.07, 0.07, 0.24), vec3f(0.42, 0.15, 0.26), warmth);
    var color = mix(mix(vec3f(0.01, 0.022, 0.09), middle, exp(-height * 5.0)), horizon, exp(-height * 13.0));

    let cloud = smoothstep(0.5, 0.8, rough_noise(ray.xz / (height + 0.06) * vec2f(0.7, 1.3) + 4.0));
    color = mix(color, mix(vec3f(0.3, 0.12, 0.26), vec3f(1.7, 0.5, 0.22), warmth), cloud * 0.7 * exp(-height * 3.0));
    color += vec3f(1.6, 0.7, 0.2) * exp(-to_sun * 16.0) + vec3f(14.0, 8.0, 3.0) * (1.0 - smoothstep(0.016, 0.018, to_sun));

    // Three ranges of hills, each nearer, lower and less hazy.
    for (var range = 0; range < 3; range++) {
        let nearness = f32(range) / 2.0;
        let along = ray.xz * mix(7.0, 4.5, nearness) + nearness * 23.0;
        let top = (rough_noise(along) - 0.25) * mix(0.13, 0.06, nearness) * (1.0 - 0.6 * warmth);
        let haze = mix(0.45, 0.06, nearness) + 0.22 * exp(-height * 90.0);
        color = mix(color, mix(vec3f(0.025, 0.025, 0.09), horizon * 0.75, haze), saturate((top - height) * 1500.0));
    }
    return color;
}
