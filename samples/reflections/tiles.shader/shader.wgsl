// Dark stone slabs, polished on the left of the hall and honed on the right, with matte joints.

const SLAB = 1.6;

fn surface(in: FragmentData) -> Surface {
    let place = in.world_position.xz / SLAB;
    let to_joint = (0.5 - abs(fract(place) - 0.5)) / fwidth(place);
    let cover = saturate(0.5 + 0.004 / fwidth(place) - to_joint) * saturate(0.008 / fwidth(place));
    let joint = max(cover.x, cover.y);

    var stone = default_surface(in);
    stone.base_color = vec4f(mix(vec3f(0.16, 0.165, 0.18), vec3f(0.02), joint), 1.0);
    stone.metallic = 0.8;
    stone.roughness = select(0.04, 0.2, place.x > 0.0);
    return stone;
}
