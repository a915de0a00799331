fn fragment(in: ScreenData) -> vec4f {
    if material.strength <= 0.0 {
        discard;
    }
    let outside = 1.0 - textureSampleLevel(mask, mask_sampler, in.uv, 0.0).r;
    let away = length(textureLoad(offsets, vec2i(in.position.xy), 0).xy) - material.gap;
    // The share of the pixel between the line's two edges. With no gap, the mask gives the inner one.
    let inner = select(0.0, saturate(0.5 - away), material.gap > 0.0);
    let line = saturate(material.width + 0.5 - away);
    let fade = saturate(1.0 - (away - material.width) / max(material.glow, 1e-3));
    let halo = 0.4 * fade * fade * fade * min(material.glow, 1.0);
    let alpha = max(mix(halo, 1.0, line) - inner, 0.0) * outside;
    return vec4f(material.color.rgb, alpha * material.color.a * material.strength);
}
