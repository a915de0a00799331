// A mesh shader's workgroup draws one prop, with an invocation for each vertex of the cube.
#extension GL_EXT_mesh_shader : require
#include "common.glsl"

layout(local_size_x = 24) in;
layout(triangles, max_vertices = 24, max_primitives = 12) out;

// Gives the vertex's position in the world.
vec3 emit(uint prop) {
    SetMeshOutputsEXT(24, 12);
    uint own = gl_LocalInvocationIndex;
    if (own < 12)
        gl_PrimitiveTriangleIndicesEXT[own] =
            uvec3(cube.indices[3 * own], cube.indices[3 * own + 1], cube.indices[3 * own + 2]);
    vec4 position = transforms.at[prop] * vec4(cube.vertices[own].position, 1);
    gl_MeshVerticesEXT[own].gl_Position = view_proj * position;
    return position.xyz;
}
