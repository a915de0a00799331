// Walks a ray over the pyramid. It climbs a level after each empty cell, and drops one where it may touch something.

import super::common::nearness;

override STEPS = 96;

// A point in view space as pixels and nearness.
fn on_screen(point: vec3f) -> vec3f {
    let clip = camera.proj * vec4f(point, 1.0);
    return vec3f((clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5) * camera.size, nearness(point));
}

// Where on screen the ray between two points in view space first meets a surface, and 1 in z if it does.
fn march(origin: vec3f, end: vec3f) -> vec3f {
    let start = on_screen(origin);
    let span = on_screen(end) - start;
    let forwards = span.xy >= vec2f();
    let pace = select(vec2f(-1.0), vec2f(1.0), forwards) / max(abs(span.xy), vec2f(1e-6));
    // A cell is left by a hundredth of a pixel more, so that the next step is surely in the next one.
    let overshoot = select(vec2f(-0.01), vec2f(0.01), forwards);
    let top = i32(textureNumLevels(pyramid)) - 1;
    var along = 0.0;
    var level = 0;
    for (var step = 0; step < STEPS; step++) {
        let here = start + span * along;
        if along >= 1.0 || any(here.xy < vec2f()) || any(here.xy >= camera.size) {
            break;
        }
        let side = f32(1 << u32(level));
        let cell = floor(here.xy / side);
        let exits = ((cell + vec2f(forwards)) * side + overshoot - start.xy) * pace;
        let exit = min(min(exits.x, exits.y), 1.0);
        let there = start.z + span.z * exit;
        let shell = textureLoad(pyramid, vec2i(cell), level).xy;
        if min(here.z, there) > shell.x || max(here.z, there) < shell.y {
            along = exit;
            level = min(level + 1, top);
        } else if level == 0 {
            return vec3f(start.xy + span.xy * (along + exit) / 2.0, 1.0);
        } else {
            along = select(along, (shell.x - start.z) / span.z, here.z > shell.x);
            level--;
        }
    }
    return vec3f();
}
