import super::super::bins::{BINS, stops_of, unpack_exposure};

const MIDDLE_GREY = 0.18;

// The mean, in stops, of the pixels between the two percentiles. A lamp or a black doorway then does not sway it.
fn meter() -> f32 {
    var total = 0.0;
    for (var bin = 0u; bin < BINS; bin++) {
        total += f32(histogram[bin]);
    }
    let low = min(material.percentiles.x, 0.999) * total;
    let high = max(material.percentiles.y * total, low + 0.001 * total);
    var darker = 0.0;
    var sum = 0.0;
    for (var bin = 0u; bin < BINS; bin++) {
        let through = darker + f32(histogram[bin]);
        sum += (clamp(through, low, high) - clamp(darker, low, high)) * stops_of(f32(bin) + 0.5);
        darker = through;
    }
    return sum / (high - low);
}

@compute @workgroup_size(1)
fn main() {
    let metered = meter();
    let goal = min(max(log2(MIDDLE_GREY) - metered + material.compensation, material.limits.x), material.limits.y);
    let before = unpack_exposure(textureLoad(previous, vec2i(), 0));
    let speed = select(material.speeds.y, material.speeds.x, goal < before.gain);
    let gain = mix(goal, before.gain, exp(-speed * frame.delta) * before.valid);
    textureStore(exposure, vec2i(), vec4f(gain, 1.0, metered, goal));
}
