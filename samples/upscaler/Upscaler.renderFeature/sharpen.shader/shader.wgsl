import super::super::color::{compress, expand};

// Adds back the contrast that gathering took, but never beyond the nearest texels' range, so that edges do not ring.
fn fragment(in: ScreenData) -> vec4f {
    let pixel = vec2i(in.position.xy);
    let centre = compress(textureLoad(source, pixel, 0).rgb);
    var blurred = vec3f();
    var least = centre;
    var most = centre;
    for (var side = 0; side < 4; side++) {
        let offset = vec2i(side & 1, 1 - (side & 1)) * ((side & 2) - 1);
        let next = compress(textureLoad(source, pixel + offset, 0).rgb);
        blurred += next * 0.25;
        least = min(least, next);
        most = max(most, next);
    }
    return vec4f(expand(clamp(centre + (centre - blurred) * material.sharpness, least, most)), 1.0);
}
