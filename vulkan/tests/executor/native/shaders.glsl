#version 460
// One shader for each macro, for the stages and features that WGSL lacks.
#extension GL_EXT_samplerless_texture_functions : enable

layout(binding = 0) uniform Paint { vec4 color; float depth; uint rounds; uvec2 address; } paint;

// The corners of a triangle over the whole target.
vec4 corner(uint index) { return vec4(vec2(index & 1, index >> 1) * 4.0 - 1.0, paint.depth, 1.0); }

#if defined(TWO_SAMPLES)
layout(location = 0) out vec4 color;
void main() { color = paint.color; gl_SampleMask[0] = int(paint.rounds); }

#elif defined(VIEW)
#extension GL_EXT_multiview : require
layout(location = 0) out vec4 color;
void main() { color = paint.color * float(gl_ViewIndex + 1); }

#elif defined(LIGHT)
layout(binding = 1, input_attachment_index = 0) uniform subpassInput albedo;
layout(location = 1) out vec4 color;
void main() { color = subpassLoad(albedo) * 2.0 + paint.color; }

#elif defined(SHOW_PLACE)
layout(location = 0) out vec4 color;
void main() { color = vec4(floor(gl_FragCoord.x) / 255.0); }

#elif defined(TASK)
#extension GL_EXT_mesh_shader : require
layout(binding = 1) readonly buffer Words { uint words[]; };
void main() { EmitMeshTasksEXT(words[0], 1, 1); }

#elif defined(MESH)
#extension GL_EXT_mesh_shader : require
layout(triangles, max_vertices = 3, max_primitives = 1) out;
void main() {
    SetMeshOutputsEXT(3, 1);
    for (uint index = 0; index < 3; index++) gl_MeshVerticesEXT[index].gl_Position = corner(index);
    gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2);
}

#elif defined(CONTROL)
layout(vertices = 3) out;
layout(binding = 1) readonly buffer Words { uint words[]; };
void main() {
    gl_out[gl_InvocationID].gl_Position = corner(gl_InvocationID);
    gl_TessLevelInner[0] = gl_TessLevelOuter[0] = gl_TessLevelOuter[1] = gl_TessLevelOuter[2] = float(words[0]);
}

#elif defined(EVALUATION)
layout(triangles) in;
void main() { gl_Position = mat3x4(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_in[2].gl_Position) * gl_TessCoord; }

#elif defined(GEOMETRY)
layout(triangles) in;
layout(triangle_strip, max_vertices = 12) out;
layout(binding = 1) readonly buffer Words { uint words[]; };
void main() {
    for (uint copy = 0; copy < words[0]; copy++) {
        for (int index = 0; index < 3; index++) { gl_Position = gl_in[index].gl_Position; EmitVertex(); }
        EndPrimitive();
    }
}

#elif defined(LIST_DRAWS)
#extension GL_EXT_buffer_reference_uvec2 : require
layout(buffer_reference, std430, buffer_reference_align = 4) buffer Draws { uint words[]; };
void main() {
    Draws draws = Draws(paint.address);
    draws.words[0] = paint.rounds;
    for (uint draw = 0; draw < 4; draw++) draws.words[4 * draw + 1] = 3, draws.words[4 * draw + 2] = 1;
}

#elif defined(QUERY)
#extension GL_EXT_ray_query : require
layout(binding = 1) uniform accelerationStructureEXT scene;
layout(binding = 2) buffer Hits { uint hits[]; };
void main() {
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, gl_RayFlagsOpaqueEXT, 0xff, vec3(gl_GlobalInvocationID.x, 0, 0), 0, vec3(0, 0, 1), 99);
    while (rayQueryProceedEXT(query)) {}
    bool hit = rayQueryGetIntersectionTypeEXT(query, true) != gl_RayQueryCommittedIntersectionNoneEXT;
    hits[gl_GlobalInvocationID.x] = hit ? uint(round(rayQueryGetIntersectionTEXT(query, true))) : 0;
}

#elif defined(GENERATE)
#extension GL_EXT_ray_tracing : require
layout(binding = 1) uniform accelerationStructureEXT scene;
layout(binding = 2) buffer Hits { uint hits[]; };
layout(location = 0) rayPayloadEXT uint hit;
void main() {
    hit = 1;
    uint flags = gl_RayFlagsOpaqueEXT | gl_RayFlagsSkipClosestHitShaderEXT;
    traceRayEXT(scene, flags, 0xff, 0, 0, 0, vec3(gl_LaunchIDEXT.x, 0, 0), 0, vec3(0, 0, 1), 99, 0);
    hits[gl_LaunchIDEXT.x] = hit;
}

#elif defined(MISS)
#extension GL_EXT_ray_tracing : require
layout(location = 0) rayPayloadInEXT uint hit;
void main() { hit = 0; }
#endif
