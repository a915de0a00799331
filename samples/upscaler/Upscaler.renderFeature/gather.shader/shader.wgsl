import super::super::color::{compress, expand};

// A sample's weight falls off as exp(-FOCUS d²), for d in pixels of the display.
const FOCUS = 3.0;

// Catmull-Rom along each axis, from nine bilinear taps. Bilinear alone would blur away what has been gathered.
fn read_history(uv: vec2f, size: vec2f) -> vec4f {
    let centre = floor(uv * size - 0.5) + 0.5;
    let t = uv * size - centre;
    let before = t * (t * (1.0 - 0.5 * t) - 0.5);
    let after = t * t * (0.5 * t - 0.5);
    let middle = 1.0 - before - after;
    let inner = centre + t * (0.5 + t * (2.0 - 1.5 * t)) / middle;
    var sum = vec4f();
    for (var index = 0; index < 9; index++) {
        let tap = vec2i(index % 3, index / 3);
        let at = select(select(centre - 1.0, inner, tap == vec2i(1)), centre + 2.0, tap == vec2i(2));
        let weight = select(select(before, middle, tap == vec2i(1)), after, tap == vec2i(2));
        let texel = textureSampleLevel(history, history_sampler, at / size, 0.0);
        sum += vec4f(compress(texel.rgb), texel.a) * (weight.x * weight.y);
    }
    return sum;
}

// `in.position` is a pixel of the display, and `camera.size` is the size that the scene was drawn at.
fn fragment(in: ScreenData) -> vec4f {
    let size = vec2f(textureDimensions(history));
    let ratio = size / camera.size;
    let place = in.position.xy / ratio + camera.jitter;

    var fresh = vec4f();
    var smooth_sum = vec4f();
    var sum = vec3f();
    var squares = vec3f();
    var nearest = vec2i(place);
    var nearness = 0.0;
    for (var index = 0; index < 9; index++) {
        let texel = vec2i(floor(place)) + vec2i(index % 3, index / 3) - 1;
        let color = compress(textureLoad(shaded, texel, 0).rgb);
        let away = vec2f(texel) + 0.5 - place;
        fresh += vec4f(color, 1.0) * exp(-FOCUS * dot(away * ratio, away * ratio));
        smooth_sum += vec4f(color, 1.0) * exp(-2.5 * dot(away, away));
        sum += color;
        squares += color * color;
        // An edge moves with what is in front.
        let closeness = abs(textureLoad(depth, texel, 0) - camera.far_depth);
        nearest = select(nearest, texel, closeness > nearness);
        nearness = max(nearness, closeness);
    }
    let moved = textureLoad(motion, nearest, 0).xy;
    let was = in.position.xy / size - moved;
    let past = read_history(was, size);
    let speed = saturate(length(moved * size) * 2.0);

    // History unlike anything nearby shows something that has gone. At rest it gets more room, because a thin line is
    // missing from most frames of a small picture.
    let mean = sum / 9.0;
    let deviation = sqrt(max(squares / 9.0 - mean * mean, vec3f()));
    let extent = deviation * material.tolerance * mix(3.0, 1.25, speed) + 1e-3;
    let beyond = abs(past.rgb - mean) / extent;
    let excess = max(1.0, max(beyond.x, max(beyond.y, beyond.z)));
    let clipped = mean + (past.rgb - mean) / excess;

    // A frame brings a pixel about 1 / ratio² of weight, so the history's is capped to match its share.
    let most = material.strength / (1.0 - material.strength) * mix(3.0, 1.0, speed) / (ratio.x * ratio.y);
    let kept = select(0.0, clamp(past.a, 0.0, most) / excess, all(was == saturate(was)));
    // Until samples have fallen near a pixel, it is filled in smoothly from those around it.
    let filler = smooth_sum * (0.1 * saturate(1.0 - kept) / smooth_sum.a + 1e-4);
    let total = vec4f(clipped, 1.0) * kept + fresh + filler;
    return vec4f(expand(total.rgb / total.a), kept + fresh.a);
}
