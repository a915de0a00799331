import super::super::bins::unpack_exposure;

fn fragment(in: ScreenData) -> vec4f {
    let gain = unpack_exposure(textureLoad(exposure, vec2i(), 0)).gain;
    return vec4f(vec3f(exp2(gain * material.strength)), 1.0);
}
