// The values of `curve`, in the order of the scene file's `Tonemap`.
const NEUTRAL = 1u;
const AGX = 2u;

// Khronos PBR Neutral: takes off the 4% that a dielectric reflects, then bends only the highlights.
fn neutral(light: vec3<f32>) -> vec3<f32> {
    const FRESNEL = 0.04;
    const KNEE = 0.8 - FRESNEL;
    const FADE = 0.15;
    let darkest = min(min(light.r, light.g), min(light.b, 2.0 * FRESNEL));
    let color = light - (darkest - darkest * darkest / (4.0 * FRESNEL));
    let brightest = max(color.r, max(color.g, color.b));
    if brightest <= KNEE {
        return color;
    }
    let bent = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (brightest + 1.0 - 2.0 * KNEE);
    return mix(vec3(bent), color * (bent / brightest), 1.0 / (FADE * (brightest - bent) + 1.0));
}

// Troy Sobotka's AgX: a sigmoid over 16.5 stops, in primaries drawn in towards white. The sigmoid is Benjamin Wrensch's
// polynomial fit.
fn agx(light: vec3<f32>) -> vec3<f32> {
    const INWARDS = mat3x3(0.8424791, 0.0423282, 0.0423757, 0.0784336, 0.8784686, 0.0784336, 0.0792237, 0.0791661, 0.8791430);
    const OUTWARDS = mat3x3(1.1968790, -0.0528969, -0.0529716, -0.0980209, 1.1519031, -0.0980435, -0.0990297, -0.0989612, 1.1510737);
    let x = saturate((log2(max(INWARDS * light, vec3(1e-10))) + 12.47393) / 16.5);
    let curved = (((((15.5 * x - 40.14) * x + 31.96) * x - 6.868) * x + 0.4298) * x + 0.1191) * x - 0.00232;
    return pow(clamp(OUTWARDS * curved, vec3(1e-10), vec3(1.0)), vec3(2.2));
}

@if(!SCALES)
fn source(in: ScreenData) -> vec4<f32> {
    return textureLoad(shaded, vec2<i32>(in.position.xy), 0);
}

// Under a render scale, unless a feature has scaled the picture up already.
@if(SCALES)
fn source(in: ScreenData) -> vec4<f32> {
    if all(vec2<f32>(textureDimensions(shaded)) == camera.size) {
        return textureLoad(shaded, vec2<i32>(in.position.xy), 0);
    }
    return textureSampleLevel(shaded, shaded_sampler, in.uv, 0.0);
}

fn fragment(in: ScreenData) -> vec4<f32> {
    let color = source(in);
    // Light that overflowed the 16-bit channel is infinite, which the curves would turn into NaN.
    let light = clamp(color.rgb, vec3(0.0), vec3(65504.0));
    var result = color.rgb;
    switch material.curve {
        case NEUTRAL: { result = neutral(light); }
        case AGX: { result = agx(light); }
        default: {}
    }
    return vec4(result, color.a);
}
