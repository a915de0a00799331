// A colour that takes no light.
fn fragment(in: FragmentData) -> vec4f {
    let uv = material.base_color_transform * vec3f(select(in.uv, in.uv1, material.base_color_uv != 0u), 1.0);
    let color = material.base_color * in.color * textureSample(base_color_texture, base_color_texture_sampler, uv.xy);
    if color.a < material.alpha_cutoff {
        discard;
    }
    return vec4f(color.rgb, select(color.a, 1.0, material.opaque != 0u));
}
