#version 460
#extension GL_EXT_samplerless_texture_functions : require

layout(local_size_x = 8, local_size_y = 8) in;
layout(set = 1, binding = 0) uniform texture2D finer;
layout(set = 1, binding = 2, r32f) uniform writeonly image2D coarser;

// Depth is reversed, so the least is the farthest.
void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(texel, imageSize(coarser)))) return;
    float farthest = 1;
    for (int corner = 0; corner < 4; corner++)
        farthest = min(farthest, texelFetch(finer, 2 * texel + ivec2(corner & 1, corner >> 1), 0).x);
    imageStore(coarser, texel, vec4(farthest));
}
