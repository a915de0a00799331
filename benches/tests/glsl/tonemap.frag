#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(binding = 1) uniform Material { uint curve; } material;
layout(binding = 2) uniform sampler2D shaded;
layout(location = 0) out vec4 result;

vec3 neutral(vec3 light) {
    const float FRESNEL = 0.04, KNEE = 0.8 - FRESNEL, FADE = 0.15;
    float darkest = min(min(light.r, light.g), min(light.b, 2.0 * FRESNEL));
    vec3 color = light - (darkest - darkest * darkest / (4.0 * FRESNEL));
    float brightest = largest(color);
    if (brightest <= KNEE) {
        return color;
    }
    float bent = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (brightest + 1.0 - 2.0 * KNEE);
    return mix(vec3(bent), color * (bent / brightest), 1.0 / (FADE * (brightest - bent) + 1.0));
}

vec3 agx(vec3 light) {
    const mat3 INWARDS = mat3(0.8424791, 0.0423282, 0.0423757, 0.0784336, 0.8784686, 0.0784336, 0.0792237, 0.0791661, 0.8791430);
    const mat3 OUTWARDS = mat3(1.1968790, -0.0528969, -0.0529716, -0.0980209, 1.1519031, -0.0980435, -0.0990297, -0.0989612, 1.1510737);
    vec3 x = saturate((log2(max(INWARDS * light, 1e-10)) + 12.47393) / 16.5);
    vec3 curved = (((((15.5 * x - 40.14) * x + 31.96) * x - 6.868) * x + 0.4298) * x + 0.1191) * x - 0.00232;
    return pow(clamp(OUTWARDS * curved, 1e-10, 1.0), vec3(2.2));
}

void main() {
    vec4 color = texelFetch(shaded, ivec2(gl_FragCoord.xy), 0);
    vec3 light = clamp(color.rgb, 0.0, 65504.0);
    switch (material.curve) {
        case 1u: result = vec4(neutral(light), color.a); break;
        case 2u: result = vec4(agx(light), color.a); break;
        default: result = color;
    }
}
