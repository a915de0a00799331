// The base of the pyramid: the nearness of the front and of the back of what each pixel shows.

import super::super::common::nearness;
import zero::view::{is_sky, view_position};

fn fragment(in: ScreenData) -> vec2f {
    let seen = textureLoad(depth, vec2i(in.position.xy), 0);
    if is_sky(seen) {
        return vec2f(-1.0, 2.0);
    }
    // A far surface needs more, or rays would slip between its pixels where it is seen at a slant.
    let front = view_position(in.uv, seen);
    return vec2f(nearness(front), nearness(vec3f(front.xy, front.z * 1.01 - material.thickness)));
}
