fn fragment(in: ScreenData) -> vec4f {
    if material.strength <= 0.0 {
        discard;
    }
    let color = textureLoad(source, vec2i(in.position.xy), 0);
    // Black and white fall on the centres of the first and last texels.
    let size = vec3f(textureDimensions(table));
    let root = textureSampleLevel(table, table_sampler, (sqrt(saturate(color.rgb)) * (size - 1.0) + 0.5) / size, 0.0).rgb;
    return vec4f(mix(color.rgb, root * root, material.strength), color.a);
}
