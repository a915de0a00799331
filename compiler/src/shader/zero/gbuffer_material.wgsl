// How a surface is stored in `@scene.material` and in the w of `@scene.normal`.
//
// The low seven bits of a material texel's bytes hold the square roots of red, green and blue, then roughness. Their
// top bits together hold metallic. A texel of zero, which `pack_material` never gives, takes no light.

struct GBufferMaterial {
    base_color: vec3f,
    metallic: f32,
    roughness: f32,
}

fn pack_material(base_color: vec3f, metallic: f32, roughness: f32) -> vec4u {
    let low = vec4u(round(vec4f(sqrt(saturate(base_color)), clamp(roughness, 1.0 / 127.0, 1.0)) * 127.0));
    let high = (vec4u(u32(round(saturate(metallic) * 15.0))) >> vec4u(0u, 1u, 2u, 3u)) & vec4u(1u);
    return low | (high << vec4u(7u));
}

fn unpack_material(texel: vec4u) -> GBufferMaterial {
    let low = vec4f(texel & vec4u(127u)) / 127.0;
    let metallic = f32(dot(texel >> vec4u(7u), vec4u(1u, 2u, 4u, 8u))) / 15.0;
    return GBufferMaterial(low.rgb * low.rgb, metallic, low.a);
}

// False for the sky and for unlit surfaces, whose colour is `@scene.emissive` as it stands.
fn is_lit(material_texel: vec4u) -> bool {
    return any(material_texel != vec4u());
}

// A lit pixel's surface, ready for `zero::lights::shade`.
fn gbuffer_surface(normal_texel: vec4f, material_texel: vec4u, emissive: vec3f, occlusion: f32) -> Surface {
    let unpacked = unpack_material(material_texel);
    let normal = zero::prelude::normalize_or(normal_texel.xyz, vec3f(0.0, 1.0, 0.0));
    var surface = zero::prelude::isotropic_surface(
        vec4f(unpacked.base_color, 1.0), unpacked.metallic, unpacked.roughness, normal, emissive, occlusion,
    );
    let code = pack2x16float(vec2f(normal_texel.w, 0.0)) - ANISOTROPY_BITS;
    if code < 0x2000u {
        let angle = f32(code & 255u) * ANISOTROPY_STEP;
        surface.anisotropy = f32(code >> 8u) / 31.0;
        surface.anisotropy_direction = anisotropy_axes(normal_texel.xyz) * vec2f(cos(angle), sin(angle));
    }
    return surface;
}

// The texel of `@scene.normal`. Anisotropy goes in w as the bits of a half float: five for strength and eight for
// angle. They make a tiny negative number, so a decal that blends over the normal leaves it isotropic.
fn pack_normal(normal: vec3f, anisotropy: f32, direction: vec3f) -> vec4f {
    let strength = u32(round(saturate(anisotropy) * 31.0));
    if strength == 0u {
        return vec4f(normal, 0.0);
    }
    // The axes must come from the very normal that is read back.
    let stored = vec3f(unpack2x16float(pack2x16float(normal.xy)), unpack2x16float(pack2x16float(normal.zz)).x);
    let along = direction * anisotropy_axes(stored);
    let angle = u32(round(atan2(along.y, along.x) / ANISOTROPY_STEP) + 256.0) & 255u;
    return vec4f(stored, unpack2x16float(ANISOTROPY_BITS + (strength << 8u) + angle).x);
}

// The negative half float nearest to zero that is not denormal.
const ANISOTROPY_BITS = 0x8400u;
const ANISOTROPY_STEP = 3.14159265 / 256.0;

// Two unit vectors at right angles to each other and to `normal`.
fn anisotropy_axes(normal: vec3f) -> mat2x3f {
    let first = normalize(cross(normal, select(vec3f(1.0, 0.0, 0.0), vec3f(0.0, 1.0, 0.0), abs(normal.x) > 0.75)));
    return mat2x3f(first, normalize(cross(normal, first)));
}
