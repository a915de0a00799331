#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_samplerless_texture_functions : require
#include "common.glsl"

layout(set = 0, binding = 0) uniform sampler trilinear;
layout(set = 1, binding = 0) uniform texture2D scene_color;
layout(set = 1, binding = 1) uniform texture2D scene_depth;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

// Only `area` was drawn this frame. The filter must not reach what lies outside it.
void main() {
    vec2 texel = clamp(uv * area, vec2(0.5), area - 0.5);
    color = textureLod(sampler2D(scene_color, trilinear), texel / textureSize(scene_color, 0), 0);
    gl_FragDepth = texelFetch(scene_depth, ivec2(texel), 0).x;
}
