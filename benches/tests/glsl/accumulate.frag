#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(binding = 1) uniform Material { float strength, tolerance; } material;
layout(binding = 2) uniform sampler2D shaded;
layout(binding = 3) uniform sampler2D history;
layout(binding = 4) uniform sampler2D motion;
layout(binding = 5) uniform sampler2D depth;
layout(location = 0) out vec4 result;

const mat3 TO_YCOCG = mat3(0.25, 0.5, -0.25, 0.5, 0.0, 0.5, 0.25, -0.5, -0.25);
const mat3 TO_RGB = mat3(1.0, 1.0, 1.0, 1.0, 0.0, -1.0, -1.0, 1.0, -1.0);

vec3 compress(vec3 light) {
    vec3 finite = clamp(light, 0.0, 65504.0);
    return finite / (1.0 + largest(finite));
}

vec3 expand(vec3 color) {
    return max(color, 0.0) / max(1.0 - largest(color), 1.0 / 65000.0);
}

vec4 tap(float x, float y) {
    vec4 texel = textureLod(history, vec2(x, y) / camera.size, 0.0);
    return vec4(compress(texel.rgb), texel.a);
}

vec4 read_history(vec2 position) {
    vec2 centre = floor(position - 0.5) + 0.5;
    vec2 t = position - centre;
    vec2 before = t * (t * (1.0 - 0.5 * t) - 0.5);
    vec2 after = t * t * (0.5 * t - 0.5);
    vec2 middle = 1.0 - before - after;
    vec2 at = centre + t * (0.5 + t * (2.0 - 1.5 * t)) / middle;
    vec4 sum = tap(at.x, at.y) * (middle.x * middle.y)
        + (tap(centre.x - 1.0, at.y) * before.x + tap(centre.x + 2.0, at.y) * after.x) * middle.y
        + (tap(at.x, centre.y - 1.0) * before.y + tap(at.x, centre.y + 2.0) * after.y) * middle.x;
    return sum / (middle.x + middle.y - middle.x * middle.y);
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy), nearest = pixel;
    vec4 filtered = vec4(0.0);
    vec3 sum = vec3(0.0), squares = vec3(0.0);
    float nearness = 0.0;
    for (int index = 0; index < 9; index++) {
        ivec2 offset = ivec2(index % 3, index / 3) - 1;
        ivec2 other = clamp(pixel + offset, ivec2(0), ivec2(camera.size) - 1);
        vec3 color = TO_YCOCG * compress(texelFetch(shaded, other, 0).rgb);
        sum += color;
        squares += color * color;
        vec2 fell = offset - camera.jitter;
        filtered += vec4(color, 1.0) * exp(-4.0 * dot(fell, fell));
        float closeness = abs(texelFetch(depth, other, 0).r - camera.far_depth);
        nearest = closeness > nearness ? other : nearest;
        nearness = max(nearness, closeness);
    }
    vec3 now = filtered.rgb / filtered.a;
    vec2 moved = texelFetch(motion, nearest, 0).xy * camera.size;
    vec2 was = gl_FragCoord.xy - moved;
    vec4 past = read_history(was);
    bool on_screen = all(greaterThanEqual(was, vec2(0.0))) && all(lessThanEqual(was, camera.size));
    float frames = mix(0.0, max(past.a, 0.0), on_screen);

    vec3 mean = sum / 9.0;
    vec3 deviation = sqrt(max(squares / 9.0 - mean * mean, 0.0));
    vec3 extent = deviation * material.tolerance * mix(2.0, 1.0, saturate(length(moved) * 2.0)) + 1e-4;
    vec3 stray = TO_YCOCG * past.rgb - mean;
    vec3 clipped = mean + stray / max(1.0, largest(abs(stray) / extent));

    float kept = min(frames / (frames + 1.0), material.strength);
    result = vec4(expand(TO_RGB * mix(now, clipped, kept)), min(frames + 1.0, 100.0));
}
