#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(binding = 1) uniform Material { float scatter, span; } material;
layout(binding = 2) uniform sampler2D source;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 result;

vec3 tap(float x, float y) {
    return clamp(textureLod(source, uv + vec2(x, y) / textureSize(source, 0), 0.0).rgb, 0.0, 65504.0);
}

void main() {
    float rows = camera.size.y / material.span;
    if (rows <= 4.0) {
        discard;
    }
    vec3 sides = tap(-1, 0) + tap(1, 0) + tap(0, -1) + tap(0, 1);
    vec3 corners = tap(-1, -1) + tap(1, -1) + tap(-1, 1) + tap(1, 1);
    result = vec4((tap(0, 0) * 4.0 + sides * 2.0 + corners) / 16.0, material.scatter * saturate(log2(rows / 4.0)));
}
