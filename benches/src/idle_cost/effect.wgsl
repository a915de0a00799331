// Glowing spots in a square. The suite fills in where `strength` and the slots are read from, and how the loop ends.
fn fragment(in: ScreenData) -> vec4f {
    OPENING
    if strength <= 0.0 {
        return vec4f();
    }
    if any(abs(in.uv - 0.5) > vec2f(material.side * 0.5)) {
        return vec4f();
    }
    PREPARE
    var glow = 0.0;
    for (var i = 0; CONDITION; i++) {
        let slot = SLOTS[i];
        glow += slot.w * max(1.0 - distance(in.uv, slot.xy) / slot.z, 0.0);
    }
    return vec4f(1.0, 0.6, 0.2, 0.5) * glow * strength;
}
