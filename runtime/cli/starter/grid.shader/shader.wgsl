// A surface shader: `surface` describes a point, and the renderer lights it.

import package::lines::stripes;

fn surface(in: FragmentData) -> Surface {
    let cell = in.world_position.xz / material.spacing + 0.5;
    let line = max(stripes(cell.x, 0.02), stripes(cell.y, 0.02));
    var floor = default_surface(in);
    floor.base_color = mix(material.tile_color, material.line_color, line);
    floor.roughness = 0.8;
    return floor;
}
