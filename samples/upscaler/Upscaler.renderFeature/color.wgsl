// Filtering happens on compressed colours, or one very bright sample would outweigh all the others of its pixel.

fn compress(light: vec3f) -> vec3f {
    let finite = clamp(light, vec3f(), vec3f(65504.0));
    return finite / (1.0 + max(finite.r, max(finite.g, finite.b)));
}

fn expand(color: vec3f) -> vec3f {
    return max(color, vec3f()) / max(1.0 - max(color.r, max(color.g, color.b)), 1.0 / 65000.0);
}
