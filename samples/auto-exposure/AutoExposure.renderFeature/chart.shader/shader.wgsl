import super::super::bins::{BINS, bin_of, unpack_exposure};

// In uv.
const CORNER = vec2f(0.03, 0.79);
const SIZE = vec2f(0.3, 0.16);
const BINS_SHOWN = 48.0;

// The histogram, centred on a line at the metered luminance.
fn fragment(in: ScreenData) -> vec4f {
    let at = (in.uv - CORNER) / SIZE;
    if material.visible == 0u || any(at != saturate(at)) {
        discard;
    }
    if abs(at.x - 0.5) * SIZE.x * camera.size.x < 0.75 {
        return vec4f(1.0, 0.45, 0.05, 1.0);
    }
    var tallest = 1u;
    for (var bin = 0u; bin < BINS; bin++) {
        tallest = max(tallest, histogram[bin]);
    }
    let bin = bin_of(unpack_exposure(textureLoad(exposure, vec2i(), 0)).metered) + (at.x - 0.5) * BINS_SHOWN;
    let count = select(0u, histogram[u32(bin)], bin >= 0.0 && bin < f32(BINS));
    let in_bar = 1.0 - at.y < 0.9 * sqrt(f32(count) / f32(tallest));
    return select(vec4f(0.0, 0.0, 0.0, 0.85), vec4f(0.8, 0.8, 0.8, 1.0), in_bar);
}
