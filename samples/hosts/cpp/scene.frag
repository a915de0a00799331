#version 450

layout(location = 0) in vec3 normal;
layout(location = 1) in vec3 color;
layout(location = 0) out vec4 out_shaded;
layout(location = 1) out vec4 out_normal;

void main() {
    float light = 0.3 + 0.7 * max(dot(normal, vec3(0.36, 0.8, 0.48)), 0.0);
    out_shaded = vec4(color * light, 1.0);
    out_normal = vec4(normal, 0.0);
}
