fn fragment(in: ScreenData) -> vec4f {
    let radius = i32(ceil(material.width));
    var nearest = 255.0;
    for (var step = -radius; step <= radius; step++) {
        let along = textureLoad(across, vec2i(in.position.xy) + vec2i(0, step), 0).r;
        nearest = min(nearest, length(vec2f(f32(along), f32(step))));
    }
    let is_inside = nearest == 0.0 && material.contours == 0u;
    return vec4f(material.color.rgb, select(material.color.a * saturate(material.width + 1.0 - nearest), 0.0, is_inside));
}
