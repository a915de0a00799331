import super::super::color::{compress, expand};

fn tap(in: ScreenData, x: f32, y: f32) -> vec3f {
    return compress(textureLoad(source, vec2i(in.position.xy + vec2f(x, y)), 0).rgb);
}

// Sharpens what is shown and not the history, where it would build up. The clamp keeps edges from ringing.
fn fragment(in: ScreenData) -> vec4f {
    let centre = tap(in, 0.0, 0.0);
    let left = tap(in, -1.0, 0.0);
    let right = tap(in, 1.0, 0.0);
    let top = tap(in, 0.0, -1.0);
    let bottom = tap(in, 0.0, 1.0);
    let sharp = centre + (centre - (left + right + top + bottom) * 0.25) * material.sharpness;
    let least = min(centre, min(min(left, right), min(top, bottom)));
    let most = max(centre, max(max(left, right), max(top, bottom)));
    return vec4f(expand(clamp(sharp, least, most)), 1.0);
}
