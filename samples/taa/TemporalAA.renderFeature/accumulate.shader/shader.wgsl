import super::super::color::{compress, expand};

// A box in YCoCg fits a neighbourhood's colours more tightly than one in RGB.
const TO_YCOCG = mat3x3f(0.25, 0.5, -0.25, 0.5, 0.0, 0.5, 0.25, -0.5, -0.25);
const TO_RGB = mat3x3f(1.0, 1.0, 1.0, 1.0, 0.0, -1.0, -1.0, 1.0, -1.0);

fn tap(x: f32, y: f32) -> vec4f {
    let texel = textureSampleLevel(history, history_sampler, vec2f(x, y) / camera.size, 0.0);
    return vec4f(compress(texel.rgb), texel.a);
}

// Catmull-Rom in five bilinear taps. Bilinear alone would blur the history a little more on every frame of motion.
fn read_history(position: vec2f) -> vec4f {
    let centre = floor(position - 0.5) + 0.5;
    let t = position - centre;
    let before = t * (t * (1.0 - 0.5 * t) - 0.5);
    let after = t * t * (0.5 * t - 0.5);
    let middle = 1.0 - before - after;
    let at = centre + t * (0.5 + t * (2.0 - 1.5 * t)) / middle;
    let sum = tap(at.x, at.y) * (middle.x * middle.y)
        + (tap(centre.x - 1.0, at.y) * before.x + tap(centre.x + 2.0, at.y) * after.x) * middle.y
        + (tap(at.x, centre.y - 1.0) * before.y + tap(at.x, centre.y + 2.0) * after.y) * middle.x;
    return sum / (middle.x + middle.y - middle.x * middle.y);
}

fn fragment(in: ScreenData) -> vec4f {
    let pixel = vec2i(in.position.xy);
    var filtered = vec4f();
    var sum = vec3f();
    var squares = vec3f();
    var nearest = pixel;
    var nearness = 0.0;
    for (var index = 0; index < 9; index++) {
        let offset = vec2i(index % 3, index / 3) - 1;
        let other = pixel + offset;
        let color = TO_YCOCG * compress(textureLoad(shaded, other, 0).rgb);
        sum += color;
        squares += color * color;
        // Weighing by where each sample really fell takes the jitter out of this frame.
        let fell = vec2f(offset) - camera.jitter;
        filtered += vec4f(color, 1.0) * exp(-4.0 * dot(fell, fell));
        // An edge moves with what is in front.
        let closeness = abs(textureLoad(depth, other, 0) - camera.far_depth);
        nearest = select(nearest, other, closeness > nearness);
        nearness = max(nearness, closeness);
    }
    let now = filtered.rgb / filtered.a;
    let moved = textureLoad(motion, nearest, 0).xy * camera.size;
    let was = in.position.xy - moved;
    let past = read_history(was);
    let on_screen = all(was >= vec2f()) && all(was <= camera.size);
    let frames = select(0.0, max(past.a, 0.0), on_screen);

    // History unlike anything nearby shows something that has gone, so it is pulled in to the edge of the box. The box
    // is wider at rest, where thin lines would otherwise flicker as the jitter loses and finds them.
    let mean = sum / 9.0;
    let deviation = sqrt(max(squares / 9.0 - mean * mean, vec3f()));
    let extent = deviation * material.tolerance * mix(2.0, 1.0, saturate(length(moved) * 2.0)) + 1e-4;
    let stray = TO_YCOCG * past.rgb - mean;
    let beyond = abs(stray) / extent;
    let clipped = mean + stray / max(1.0, max(beyond.x, max(beyond.y, beyond.z)));

    let kept = min(frames / (frames + 1.0), material.strength);
    return vec4f(expand(TO_RGB * mix(now, clipped, kept)), min(frames + 1.0, 100.0));
}
