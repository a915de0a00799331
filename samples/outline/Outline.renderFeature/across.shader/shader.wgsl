fn entity_at(pixel: vec2i) -> u32 {
    return textureLoad(picked, pixel, 0).r;
}

// A silhouette grows from every selected pixel, and a contour from each that differs from the next.
fn is_source(pixel: vec2i) -> bool {
    let here = entity_at(pixel);
    if material.contours == 0u {
        return here != 0u;
    }
    return here != entity_at(pixel + vec2i(1, 0)) || here != entity_at(pixel + vec2i(0, 1));
}

// How far along this row the nearest source is.
fn fragment(in: ScreenData) -> u32 {
    var nearest = 255;
    for (var step = -material.radius; step <= material.radius; step++) {
        nearest = select(nearest, min(nearest, abs(step)), is_source(vec2i(in.position.xy) + vec2i(step, 0)));
    }
    return u32(nearest);
}
