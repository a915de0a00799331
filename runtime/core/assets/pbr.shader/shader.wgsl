// glTF's metallic-roughness material.

import zero::prelude::normalize_or;

fn surface(in: FragmentData) -> Surface {
    let color_at = place(in, material.base_color_uv, material.base_color_transform);
    let glow_at = place(in, material.emissive_uv, material.emissive_transform);
    let finish_at = place(in, material.metallic_roughness_uv, material.metallic_roughness_transform);
    let bump_at = place(in, material.normal_uv, material.normal_transform);
    let shade_at = place(in, material.occlusion_uv, material.occlusion_transform);

    let color = material.base_color * in.color * textureSample(base_color_texture, base_color_texture_sampler, color_at);
    let glow = textureSample(emissive_texture, emissive_texture_sampler, glow_at).rgb;
    let finish = textureSample(metallic_roughness_texture, metallic_roughness_texture_sampler, finish_at);
    let bump = textureSample(normal_texture, normal_texture_sampler, bump_at).xyz;
    let shade = textureSample(occlusion_texture, occlusion_texture_sampler, shade_at).r;
    let axes = tangent_space(in, uv_of(in, material.normal_uv));
    let stretch = stretch_of(in);
    if color.a < material.alpha_cutoff {
        discard;
    }

    let lean = follow(material.normal_transform, bump.xy * 2.0 - 1.0) * material.normal_scale;
    // No normal points straight in, so a blue of 0 is that of a map with two components, such as BC5.
    let rise = sqrt(saturate(1.0 - dot(bump.xy * 2.0 - 1.0, bump.xy * 2.0 - 1.0)));
    let mapped = vec3f(lean, select(bump.z * 2.0 - 1.0, rise, bump.z == 0.0));
    let normal = axes * select(mapped, vec3f(0.0, 0.0, 1.0), is_unbound(bump));
    return Surface(
        vec4f(color.rgb, select(color.a, 1.0, material.opaque != 0u)),
        material.metallic * finish.b,
        material.roughness * finish.g,
        select(-normal, normal, in.front_facing),
        material.emissive.rgb * material.emissive_strength * glow,
        mix(1.0, shade, material.occlusion_strength),
        stretch.z,
        axes * vec3f(stretch.xy, 0.0),
    );
}

// The direction of anisotropy in tangent space, and its strength.
fn stretch_of(in: FragmentData) -> vec3f {
    if material.anisotropy == 0.0 {
        return vec3f();
    }
    let at = place(in, material.stretch_uv, material.stretch_transform);
    let texel = textureSample(stretch_texture, stretch_texture_sampler, at).xyz;
    let mapped = select(texel.xy * 2.0 - 1.0, vec2f(1.0, 0.0), is_unbound(texel));
    let turn = vec2f(cos(material.anisotropy_rotation), sin(material.anisotropy_rotation));
    let turned = mat2x2f(turn, vec2f(-turn.y, turn.x)) * mapped;
    return vec3f(follow(material.stretch_transform, turned), material.anisotropy * texel.z);
}

// An unbound slot reads white, which is too long to be a direction.
fn is_unbound(texel: vec3f) -> bool {
    return all(texel > vec3f(0.99));
}

fn uv_of(in: FragmentData, uv_set: u32) -> vec2f {
    return select(in.uv, in.uv1, uv_set != 0u);
}

fn place(in: FragmentData, uv_set: u32, transform: mat3x3f) -> vec2f {
    return (transform * vec3f(uv_of(in, uv_set), 1.0)).xy;
}

// A direction in an image turns and flips with the image, though it keeps its length. Its y runs against v.
fn follow(transform: mat3x3f, direction: vec2f) -> vec2f {
    let tangent = normalize_or(vec3f(transform[0].x, -transform[0].y, 0.0), vec3f(1.0, 0.0, 0.0));
    let bitangent = normalize_or(vec3f(-transform[1].x, transform[1].y, 0.0), vec3f(0.0, 1.0, 0.0));
    return direction * mat2x2f(tangent.xy, bitangent.xy);
}

// The tangent, bitangent and normal. Without tangents in the mesh, they follow how `uv` runs across the surface.
fn tangent_space(in: FragmentData, uv: vec2f) -> mat3x3f {
    let position_steps = mat2x3f(dpdx(in.world_position), dpdy(in.world_position));
    let uv_x = dpdx(uv);
    let uv_y = dpdy(uv);
    if any(in.tangent.xyz != vec3f()) {
        return mat3x3f(in.tangent.xyz, cross(in.normal, in.tangent.xyz) * in.tangent.w, in.normal);
    }
    let winding = sign(uv_x.x * uv_y.y - uv_y.x * uv_x.y);
    let along_u = normalize_or(position_steps * vec2f(uv_y.y, -uv_x.y) * winding, vec3f());
    let along_v = position_steps * vec2f(-uv_y.x, uv_x.x) * winding;
    let any_direction = zero::gbuffer_material::anisotropy_axes(in.normal)[0];
    let tangent = normalize_or(along_u - in.normal * dot(in.normal, along_u), any_direction);
    // A normal map's green points up the image, against v.
    let bitangent = cross(in.normal, tangent);
    return mat3x3f(tangent, select(bitangent, -bitangent, dot(bitangent, along_v) > 0.0), in.normal);
}
