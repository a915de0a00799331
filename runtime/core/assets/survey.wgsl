// Searches one image for NaN, and makes a small picture of its first layer.
//
// From `material.first` on, `found` gets a word for each layer and then the picture. The word is the complement of the
// first NaN's index in that layer, so that 0, which the buffer starts as, means none.

const TAPS = 4u;

fn texel(at: vec3<u32>) -> vec4<f32> {
    return vec4<f32>(LOAD);
}

// A compiler may take `x != x` to be false.
fn has_nan(value: vec4<f32>) -> bool {
    return any((bitcast<vec4<u32>>(value) & vec4(0x7fffffffu)) > vec4(0x7f800000u));
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let size = vec2(material.size[0], material.size[1]);
    let small = vec2(material.small[0], material.small[1]);
    if material.search != 0u && all(id.xy < size) && has_nan(texel(id)) {
        atomicMax(&found[material.first + id.z], ~(id.y * size.x + id.x));
    }
    if id.z > 0u || any(id.xy >= small) {
        return;
    }
    // An average of ids, or of packed bits, would mean nothing.
    let taps = select(1u, TAPS, AVERAGES);
    var total = vec4(0.0);
    for (var tap = 0u; tap < taps * taps; tap++) {
        let within = 2u * (id.xy * taps + vec2(tap % taps, tap / taps)) + 1u;
        total += texel(vec3(within * size / (2u * small * taps), 0u)) / f32(taps * taps);
    }
    let start = material.first + material.size[2] + 4u * (id.y * small.x + id.x);
    for (var component = 0u; component < 4u; component++) {
        atomicStore(&found[start + component], bitcast<u32>(total[component]));
    }
}
