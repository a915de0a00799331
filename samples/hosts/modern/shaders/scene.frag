#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_ray_query : require
#include "common.glsl"

layout(set = 0, binding = 0) uniform sampler trilinear;
layout(set = 0, binding = 1) uniform texture2D textures[];
layout(set = 1, binding = 3) uniform accelerationStructureEXT scene;

layout(location = 0) centroid in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 3) flat in uint prop_index;
layout(location = 0) out vec4 color;

const vec3 TO_SUN = normalize(vec3(-0.6, 0.7, 0.35)), SUN = vec3(2.2, 1.9, 1.5), SKY = vec3(0.16, 0.22, 0.36);

bool is_shadowed() {
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, gl_RayFlagsOpaqueEXT | gl_RayFlagsTerminateOnFirstHitEXT, 0xff,
                          position + 0.01 * normal, 0, TO_SUN, 100);
    while (rayQueryProceedEXT(query)) {}
    return rayQueryGetIntersectionTypeEXT(query, true) != gl_RayQueryCommittedIntersectionNoneEXT;
}

void main() {
    Prop prop = props.at[prop_index];
    vec3 albedo = texture(nonuniformEXT(sampler2D(textures[prop.texture_index], trilinear)), uv).rgb;
    float facing = dot(normal, TO_SUN);
    vec3 light = SKY * (1 + 0.4 * normal.y) + (facing > 0 && !is_shadowed() ? SUN * facing : vec3(0));
    color = vec4(albedo * (light + prop.glow), 1);
}
