// The histogram has four bins to a stop of luminance, from 2⁻¹⁶ to 2¹⁶. The first also takes all that is darker.

const BINS = 128u;

fn bin_of(stops: f32) -> f32 {
    return (stops + 16.0) * 4.0;
}

fn stops_of(bin: f32) -> f32 {
    return bin / 4.0 - 16.0;
}

// A camera's exposure is one texel. All but `valid` are in stops.
struct Exposure {
    gain: f32,
    // 0 on the first frame and after a cut.
    valid: f32,
    // The luminance of the scene, and the gain that suits it.
    metered: f32,
    goal: f32,
}

fn unpack_exposure(texel: vec4f) -> Exposure {
    return Exposure(texel.x, texel.y, texel.z, texel.w);
}
