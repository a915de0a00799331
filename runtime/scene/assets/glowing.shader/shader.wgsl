// glTF shows a point or line that has no normal as the sum of its base colour and its emission.
fn fragment(in: FragmentData) -> vec4f {
    let color_at = place(in, material.base_color_uv, material.base_color_transform);
    let glow_at = place(in, material.emissive_uv, material.emissive_transform);
    let color = material.base_color * in.color * textureSample(base_color_texture, base_color_texture_sampler, color_at);
    let glow = material.emissive.rgb * textureSample(emissive_texture, emissive_texture_sampler, glow_at).rgb;
    if color.a < material.alpha_cutoff {
        discard;
    }
    return vec4f(color.rgb + glow * material.emissive_strength, select(color.a, 1.0, material.opaque != 0u));
}

fn place(in: FragmentData, uv_set: u32, transform: mat3x3f) -> vec2f {
    return (transform * vec3f(select(in.uv, in.uv1, uv_set != 0u), 1.0)).xy;
}
