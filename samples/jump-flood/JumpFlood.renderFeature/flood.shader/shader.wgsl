// Keeps the nearest of the points that this pixel and eight others, a jump away, know of.
fn fragment(in: ScreenData) -> vec2f {
    let pixel = vec2i(in.position.xy);
    var best = textureLoad(offsets, pixel, 0).xy;
    for (var tap = 0; tap < 9; tap++) {
        let other = clamp(pixel + (vec2i(tap % 3, tap / 3) - 1) * material.jump, vec2i(), vec2i(camera.size) - 1);
        let offset = vec2f(other - pixel) + textureLoad(offsets, other, 0).xy;
        best = select(best, offset, dot(offset, offset) < dot(best, best));
    }
    return best;
}
