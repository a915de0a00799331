// The twin of `zero::prelude` and `zero::view`.

layout(binding = 0) uniform Camera {
    mat4 view, proj, view_proj, inv_view_proj, prev_view_proj, inv_view, inv_proj;
    vec3 position;
    float near;
    vec2 size, jitter;
    float far, far_depth;
    uint orthographic;
} camera;

#define saturate(x) clamp(x, 0.0, 1.0)

float largest(vec3 v) {
    return max(v.x, max(v.y, v.z));
}

vec3 normalize_or(vec3 v, vec3 fallback) {
    float squared = dot(v, v);
    vec3 unit = v * inversesqrt(max(squared, 1e-30));
    return squared > 1e-30 ? unit : fallback;
}

vec3 world_position(vec2 uv, float depth) {
    vec4 point = camera.inv_proj * vec4(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, depth, 1.0);
    return (camera.inv_view * vec4(point.xyz / max(point.w, 1e-12), 1.0)).xyz;
}

vec3 direction_to_eye(vec3 point) {
    vec3 back = camera.inv_view[2].xyz;
    return normalize_or(mix(camera.position - point, back, bvec3(camera.orthographic != 0u)), back);
}
