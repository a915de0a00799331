// Weathered blocks with bevelled edges, for cubes of any size.

import package::noise::{cell_noise, rough_noise};

const BEVEL = 0.03;

// Hands the face's size to `surface`.
fn vertex(v: VertexData) -> VertexData {
    var out = v;
    let down = cross(v.normal, v.tangent.xyz);
    out.uv1 = vec2f(length(v.model * vec4f(v.tangent.xyz, 0.0)), length(v.model * vec4f(down, 0.0)));
    return out;
}

fn surface(in: FragmentData) -> Surface {
    let blocks = max(round(in.uv1 / material.block), vec2f(1.0));
    let within = fract(min(in.uv, vec2f(0.9999)) * blocks) - 0.5;
    let to_edge = (0.5 - abs(within)) * in.uv1 / blocks;
    let bevel = saturate(1.0 - to_edge / BEVEL);
    let tilt = bevel * sign(within) * 1.2;
    let joint = select(vec2f(), bevel, blocks > vec2f(1.0));

    let own = cell_noise(in.uv * blocks + f32(in.entity) * 17.0);
    let wear = rough_noise(in.uv * in.uv1 * 3.0 + own * 50.0);
    let damp = smoothstep(0.0, 0.25, in.world_position.y + (wear - 0.5) * 0.3);
    let shade = mix(0.8, 1.15, own) * mix(0.7, 1.3, wear) * mix(0.4, 1.0, damp) * (1.0 - 0.7 * max(joint.x, joint.y));

    var stone = default_surface(in);
    stone.base_color = vec4f(material.base_color.rgb * shade, 1.0);
    stone.roughness = material.roughness * mix(0.8, 1.2, wear);
    stone.normal = in.normal + in.tangent.xyz * tilt.x - cross(in.normal, in.tangent.xyz) * tilt.y;
    return stone;
}
