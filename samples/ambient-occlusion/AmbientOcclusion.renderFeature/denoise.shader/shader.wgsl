import super::super::half::{last_texel, likeness, texel_position, view_normal};
import zero::view::is_sky;

// Five texels a side with the outer ones halved: centred, yet it weighs each cell of the 4×4 pattern equally.
fn fragment(in: ScreenData) -> f32 {
    let centre = vec2i(in.position.xy);
    if is_sky(textureLoad(half_depth, centre, 0).r) {
        return 1.0;
    }
    let point = texel_position(centre);
    let facing = view_normal(centre * 2);
    var sum = vec2f();
    for (var tap = 0; tap < 25; tap++) {
        let offset = vec2i(tap % 5, tap / 5) - 2;
        let share = saturate(2.5 - abs(vec2f(offset)));
        let texel = clamp(centre + offset, vec2i(), last_texel());
        sum += vec2f(textureLoad(visibility, texel, 0).r, 1.0) * (share.x * share.y * likeness(texel, point, facing));
    }
    return sum.x / sum.y;
}
