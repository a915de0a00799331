#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(local_size_x = BATCH) in;

// Places each prop, for the rasteriser and for the acceleration structure.
void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= count) return;
    Prop prop = props.at[index];
    float phase = time + 2.4 * index, angle = prop.hover > 0 ? phase : 0;
    mat4 transform = mat4(vec4(cos(angle), 0, -sin(angle), 0) * prop.size.x,
                          vec4(0, prop.size.y, 0, 0),
                          vec4(sin(angle), 0, cos(angle), 0) * prop.size.z,
                          vec4(prop.centre + vec3(0, prop.hover * sin(2 * phase), 0), 1));
    transforms.at[index] = transform;
    instances.at[index] = Instance(mat3x4(transpose(transform)), 0xff000000u, 0, bottom);
}
