// A chequered floor, which shows how the glass bends it.
fn surface(in: FragmentData) -> Surface {
    let wave = sin(in.world_position.xz * 6.2831853);
    let sides = clamp(wave / max(fwidth(wave), vec2f(1e-4)), vec2f(-1.0), vec2f(1.0));
    var tile = default_surface(in);
    tile.base_color = vec4f(mix(vec3f(0.06, 0.08, 0.13), vec3f(0.62, 0.6, 0.56), 0.5 + 0.5 * sides.x * sides.y), 1.0);
    tile.roughness = 0.8;
    return tile;
}
