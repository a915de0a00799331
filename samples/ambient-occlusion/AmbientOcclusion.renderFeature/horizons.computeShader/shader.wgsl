// Ground-truth ambient occlusion (Jimenez and others, 2016): finds the horizon on both sides in a few slices through
// the view ray, and integrates the cosine-weighted sky between them.

import super::super::half::{last_texel, pixel_size, texel_position, view_normal};
import zero::view::is_sky;

const PI = 3.14159265;

struct Site {
    texel: vec2i,
    point: vec3f,
    facing: vec3f,
    to_eye: vec3f,
    // The search radius in texels, and where in each step the sample falls.
    reach: f32,
    phase: f32,
}

// The angle from the eye to the highest thing in one direction, given the angle to the surface's own plane.
fn horizon(site: Site, direction: vec2f, open: f32) -> f32 {
    let lowest = cos(open);
    var highest = lowest;
    for (var index = 0; index < material.steps; index++) {
        // Samples crowd near the centre, where small creases are.
        let share = (f32(index) + site.phase) / f32(material.steps);
        let texel = site.texel + vec2i(round(direction * (1.0 + share * share * site.reach)));
        let offset = texel_position(clamp(texel, vec2i(), last_texel())) - site.point;
        let away = max(length(offset), 1e-9);
        let near = saturate(2.0 - 2.0 * away / material.radius);
        // Rounding to a texel leaves the slice, where a flat floor would seem to rise.
        let above = saturate(dot(offset, site.facing) / away * 10.0 - 0.5);
        highest = max(highest, mix(lowest, dot(offset, site.to_eye) / away, near * above));
    }
    return acos(clamp(highest, -1.0, 1.0));
}

// The light between the view ray and a horizon, on a surface whose normal leans towards that side by `lean`.
fn arc(angle: f32, lean: f32) -> f32 {
    return cos(lean) + 2.0 * angle * sin(lean) - cos(2.0 * angle - lean);
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let texel = vec2i(id.xy);
    if any(id.xy >= textureDimensions(visibility)) {
        return;
    }
    if is_sky(textureLoad(half_depth, texel, 0).r) {
        textureStore(visibility, texel, vec4f(1.0));
        return;
    }
    let point = texel_position(texel);
    let to_eye = select(normalize(-point), vec3f(0.0, 0.0, 1.0), camera.orthographic != 0u);
    let reach = min(material.radius / pixel_size(point), camera.size.y * 0.5) * 0.5;
    // Every 4×4 block holds sixteen different turns and phases, which the blur averages out exactly.
    let cell = (id.x & 3u) + (id.y & 3u) * 4u;
    let turn = (f32(cell * 7u % 16u) + 0.5) / 16.0;
    let site = Site(texel, point, view_normal(texel * 2), to_eye, reach, (f32(reverseBits(cell) >> 28u) + 0.5) / 16.0);

    var seen = 1e-6;
    var whole = 1e-6;
    for (var slice = 0; slice < material.slices; slice++) {
        let angle = (f32(slice) + turn) * PI / f32(material.slices);
        let direction = vec2f(cos(angle), sin(angle));
        let sideways = normalize(cross(cross(to_eye, vec3f(direction.x, -direction.y, 0.0)), to_eye));
        let flattened = vec2f(dot(site.facing, sideways), max(dot(site.facing, to_eye), 1e-4));
        let lean = atan2(flattened.x, flattened.y);
        let open = PI / 2.0 + vec2f(lean, -lean);
        let ahead = arc(horizon(site, direction, open.x), lean);
        let behind = arc(horizon(site, -direction, open.y), -lean);
        seen += length(flattened) * (ahead + behind);
        whole += length(flattened) * (arc(open.x, lean) + arc(open.y, -lean));
    }
    textureStore(visibility, texel, vec4f(saturate(seen / whole)));
}
