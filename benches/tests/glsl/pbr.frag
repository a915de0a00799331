#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_demote_to_helper_invocation : require
#include "common.glsl"
#include "lights.glsl"

struct Placement {
    uint uv_set;
    mat3 transform;
};

layout(binding = 5) uniform Material {
    vec4 base_color, emissive;
    float emissive_strength, metallic, roughness, normal_scale, occlusion_strength, alpha_cutoff;
    uint opaque;
    float anisotropy, anisotropy_rotation;
    Placement color_at, glow_at, finish_at, bump_at, shade_at, stretch_at;
} material;
layout(binding = 6) uniform sampler2D color_texture;
layout(binding = 7) uniform sampler2D glow_texture;
layout(binding = 8) uniform sampler2D finish_texture;
layout(binding = 9) uniform sampler2D bump_texture;
layout(binding = 10) uniform sampler2D shade_texture;
layout(binding = 11) uniform sampler2D stretch_texture;
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 mesh_normal;
layout(location = 2) in vec4 mesh_tangent;
layout(location = 3) in vec4 uvs;
layout(location = 4) in vec4 mesh_color;
layout(location = 0) out vec4 result;

vec2 uv_of(Placement at) {
    return mix(uvs.xy, uvs.zw, bvec2(at.uv_set != 0u));
}

vec2 place(Placement at) {
    return (at.transform * vec3(uv_of(at), 1.0)).xy;
}

bool is_unbound(vec3 texel) {
    return all(greaterThan(texel, vec3(0.99)));
}

vec2 follow(mat3 transform, vec2 direction) {
    vec3 tangent = normalize_or(vec3(transform[0].x, -transform[0].y, 0.0), vec3(1, 0, 0));
    vec3 bitangent = normalize_or(vec3(-transform[1].x, transform[1].y, 0.0), vec3(0, 1, 0));
    return direction * mat2(tangent.xy, bitangent.xy);
}

vec3 stretch_of() {
    if (material.anisotropy == 0.0) {
        return vec3(0.0);
    }
    vec3 texel = texture(stretch_texture, place(material.stretch_at)).xyz;
    vec2 mapped = mix(texel.xy * 2.0 - 1.0, vec2(1, 0), bvec2(is_unbound(texel)));
    vec2 turn = vec2(cos(material.anisotropy_rotation), sin(material.anisotropy_rotation));
    vec2 turned = mat2(turn, vec2(-turn.y, turn.x)) * mapped;
    return vec3(follow(material.stretch_at.transform, turned), material.anisotropy * texel.z);
}

mat3 tangent_space(vec3 normal, vec4 given, vec2 uv) {
    mat2x3 steps = mat2x3(dFdx(position), dFdy(position));
    vec2 uv_x = dFdx(uv), uv_y = dFdy(uv);
    if (given.xyz != vec3(0.0)) {
        return mat3(given.xyz, cross(normal, given.xyz) * given.w, normal);
    }
    float winding = sign(uv_x.x * uv_y.y - uv_y.x * uv_x.y);
    vec3 along_u = normalize_or(steps * vec2(uv_y.y, -uv_x.y) * winding, vec3(0.0));
    vec3 along_v = steps * vec2(-uv_y.x, uv_x.x) * winding;
    vec3 tangent = normalize_or(along_u - normal * dot(normal, along_u), anisotropy_axes(normal)[0]);
    vec3 bitangent = cross(normal, tangent);
    return mat3(tangent, mix(bitangent, -bitangent, bvec3(dot(bitangent, along_v) > 0.0)), normal);
}

void main() {
    vec3 outward = normalize_or(mesh_normal, vec3(0, 0, 1));
    vec3 tangent = normalize_or(mesh_tangent.xyz - outward * dot(outward, mesh_tangent.xyz), vec3(0.0));
    vec4 color = material.base_color * mesh_color * texture(color_texture, place(material.color_at));
    vec3 glow = texture(glow_texture, place(material.glow_at)).rgb;
    vec4 finish = texture(finish_texture, place(material.finish_at));
    vec3 bump = texture(bump_texture, place(material.bump_at)).xyz;
    float occlusion = texture(shade_texture, place(material.shade_at)).r;
    mat3 axes = tangent_space(outward, vec4(tangent, sign(mesh_tangent.w)), uv_of(material.bump_at));
    vec3 stretch = stretch_of();
    if (color.a < material.alpha_cutoff) {
        demote;
    }

    vec2 lean = follow(material.bump_at.transform, bump.xy * 2.0 - 1.0) * material.normal_scale;
    vec3 normal = axes * mix(vec3(lean, bump.z * 2.0 - 1.0), vec3(0, 0, 1), bvec3(is_unbound(bump)));
    normal = normalize_or(mix(-normal, normal, bvec3(gl_FrontFacing)), mix(-outward, outward, bvec3(gl_FrontFacing)));
    vec3 wanted = normalize_or(axes * vec3(stretch.xy, 0.0), tangent);
    Surface surface = Surface(
        saturate(vec4(color.rgb, material.opaque != 0u ? 1.0 : color.a)),
        saturate(material.metallic * finish.b),
        saturate(material.roughness * finish.g),
        normal,
        material.emissive.rgb * material.emissive_strength * glow,
        saturate(mix(1.0, occlusion, material.occlusion_strength)),
        saturate(stretch.z),
        normalize_or(wanted - normal * dot(normal, wanted), anisotropy_axes(normal)[0]));
    result = vec4(shade(surface, position), surface.base_color.a);
}
