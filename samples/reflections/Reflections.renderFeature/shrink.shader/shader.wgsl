// One step up the pyramid: the nearest front and the farthest back of the texels below.

fn fragment(in: ScreenData) -> vec2f {
    let first = vec2i(in.position.xy) * 2;
    // The last texel of a row or column also covers an odd one that is left over.
    let count = select(vec2i(2), vec2i(3), first + 3 == vec2i(textureDimensions(finer)));
    var shell = vec2f(-1.0, 2.0);
    for (var tap = 0; tap < count.x * count.y; tap++) {
        let below = textureLoad(finer, first + vec2i(tap % count.x, tap / count.x), 0);
        shell = vec2f(max(shell.x, below.x), min(shell.y, below.y));
    }
    return shell;
}
