import zero::gbuffer_material::{gbuffer_surface, is_lit};
import zero::lights::shade;
import zero::view::world_position;

fn fragment(in: ScreenData) -> vec4<f32> {
    let pixel = vec2<i32>(in.position.xy);
    let packed = textureLoad(packed_material, pixel, 0);
    let glow = textureLoad(emissive, pixel, 0).rgb;
    if !is_lit(packed) {
        return vec4(glow, 1.0);
    }
    let surface = gbuffer_surface(textureLoad(normal, pixel, 0), packed, glow, textureLoad(occlusion, pixel, 0).r);
    return vec4(shade(surface, world_position(in.uv, textureLoad(depth, pixel, 0))), 1.0);
}
