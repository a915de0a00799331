#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_samplerless_texture_functions : require
#include "common.glsl"

layout(local_size_x = BATCH) in;
layout(set = 1, binding = 0) uniform texture2D pyramid;

shared bool visible[BATCH];

bool is_visible(mat4 transform) {
    vec3 least = vec3(1e9), most = vec3(-1e9);
    for (int corner = 0; corner < 8; corner++) {
        vec4 clip = view_proj * transform * vec4(vec3(corner & 1, corner >> 1 & 1, corner >> 2) - 0.5, 1);
        if (clip.z > clip.w) return true;
        least = min(least, clip.xyz / clip.w);
        most = max(most, clip.xyz / clip.w);
    }
    if (any(greaterThan(least.xy, vec2(1))) || any(lessThan(most.xy, vec2(-1)))) return false;

    // An occluder's pixel may be only partly covered, so the rectangle grows by one, which is half a texel here.
    int side = textureSize(pyramid, 0).x;
    vec4 texels = (vec4(least.xy, most.xy) * 0.5 + 0.5) * side;
    ivec4 rectangle = ivec4(clamp(texels + vec4(-0.5, -0.5, 0.5, 0.5), 0, side - 1));
    // In this mip it touches at most two texels each way.
    int mip = findMSB(max(rectangle.z - rectangle.x, rectangle.w - rectangle.y)) + 1;
    rectangle >>= mip;
    float farthest = min(min(texelFetch(pyramid, rectangle.xy, mip).x, texelFetch(pyramid, rectangle.zy, mip).x),
                         min(texelFetch(pyramid, rectangle.xw, mip).x, texelFetch(pyramid, rectangle.zw, mip).x));
    return most.z >= farthest;
}

// Lists a batch's visible props in their own order, so that equal depths are settled the same way in every run.
void main() {
    uint index = gl_GlobalInvocationID.x, own = gl_LocalInvocationIndex, batch = gl_WorkGroupID.x;
    visible[own] = index < count && is_visible(transforms.at[index]);
    barrier();
    uint ahead = 0;
    for (uint other = 0; other < own; other++) ahead += uint(visible[other]);
    if (visible[own]) batches.at[batch].props[ahead] = index;
    if (own == BATCH - 1) batches.at[batch].groups = uint[](ahead + uint(visible[own]), 1, 1);
}
