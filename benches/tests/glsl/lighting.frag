#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "lights.glsl"

layout(binding = 5) uniform sampler2D depth;
layout(binding = 6) uniform sampler2D normals;
layout(binding = 7) uniform usampler2D packed_material;
layout(binding = 8) uniform sampler2D emissive;
layout(binding = 9) uniform sampler2D occlusion;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 result;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    uvec4 texel = texelFetch(packed_material, pixel, 0);
    vec3 glow = texelFetch(emissive, pixel, 0).rgb;
    if (texel == uvec4(0)) {
        result = vec4(glow, 1.0);
        return;
    }
    vec4 normal = texelFetch(normals, pixel, 0);
    vec4 low = vec4(texel & 127u) / 127.0;
    uvec4 high = texel >> 7u;
    Surface surface = Surface(
        vec4(low.rgb * low.rgb, 1.0), float(high.x + high.y * 2u + high.z * 4u + high.w * 8u) / 15.0, low.a,
        normalize_or(normal.xyz, vec3(0, 1, 0)), glow, texelFetch(occlusion, pixel, 0).r, 0.0, vec3(0.0));
    uint code = packHalf2x16(vec2(normal.w, 0.0)) - 0x8400u;
    if (code < 0x2000u) {
        float angle = float(code & 255u) * (PI / 256.0);
        surface.anisotropy = float(code >> 8u) / 31.0;
        surface.anisotropy_direction = anisotropy_axes(normal.xyz) * vec2(cos(angle), sin(angle));
    }
    result = vec4(shade(surface, world_position(uv, texelFetch(depth, pixel, 0).r)), 1.0);
}
