#version 450

layout(push_constant) uniform Draw {
    mat4 view_proj;
    vec3 centre;
    vec3 size;
    vec3 color;
} draw;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 0) out vec3 out_normal;
layout(location = 1) out vec3 out_color;

void main() {
    gl_Position = draw.view_proj * vec4(draw.centre + draw.size * position, 1.0);
    out_normal = normal;
    out_color = draw.color;
}
