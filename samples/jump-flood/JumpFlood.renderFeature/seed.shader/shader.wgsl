// Each texel of the flood holds the offset, in pixels, to the nearest point of the selection found so far.

// Farther than any outline is wide.
const NOWHERE = vec2f(10000.0);

fn coverage(uv: vec2f, offset: vec2f) -> f32 {
    return textureSampleLevel(mask, mask_sampler, uv + offset / camera.size, 0.0).r;
}

// Places the edge within the pixel, from how much of it is covered. That keeps stair steps out of the outline.
fn fragment(in: ScreenData) -> vec2f {
    let covered = coverage(in.uv, vec2f());
    if covered < 0.1 {
        return NOWHERE;
    }
    let falling = coverage(in.uv, vec2f(0.75, 0.75)) - coverage(in.uv, vec2f(-0.75, -0.75));
    let rising = coverage(in.uv, vec2f(0.75, -0.75)) - coverage(in.uv, vec2f(-0.75, 0.75));
    let inwards = vec2f(falling + rising, falling - rising);
    return inwards / max(length(inwards), 0.1) * (0.5 - covered);
}
