import super::super::filters::{brightest, shrink};

// Keeps the light above the threshold, with a rounded knee so that nothing pops as it crosses it.
fn fragment(in: ScreenData) -> vec4f {
    let color = shrink(in.uv, 1.0);
    let level = brightest(color);
    let knee = max(material.threshold * 0.5, 1e-4);
    let into_knee = clamp(level - material.threshold + knee, 0.0, 2.0 * knee);
    let kept = max(into_knee * into_knee / (4.0 * knee), level - material.threshold);
    return vec4f(color * (kept / max(level, 1e-4)), 1.0);
}
