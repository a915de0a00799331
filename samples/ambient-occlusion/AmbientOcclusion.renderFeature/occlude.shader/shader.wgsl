import super::super::half::{last_texel, likeness, view_normal};
import zero::gbuffer_material::{is_lit, unpack_material};
import zero::lights::irradiance;
import zero::view::view_position;

struct Outputs {
    // The next pass multiplies `@scene.occlusion` by it. Doing so here, where that is read, would cost a copy.
    @location(0) visible: vec4f,
    // Is added to `@scene.emissive`, because occlusion has one channel and bounced light has a colour.
    @location(1) bounced: vec4f,
}

// Bilinear, but texels of other surfaces hardly count, so that no halo crosses an edge.
fn upsample(pixel: vec2i, uv: vec2f) -> f32 {
    let point = view_position(uv, textureLoad(depth, pixel, 0));
    let facing = view_normal(pixel);
    var sum = vec2f();
    for (var tap = 0; tap < 4; tap++) {
        let texel = min(pixel / 2 + vec2i(tap % 2, tap / 2), last_texel());
        let share = 1.02 - 0.5 * abs(vec2f(texel * 2 - pixel));
        sum += vec2f(textureLoad(visibility, texel, 0).r, 1.0) * (share.x * share.y * likeness(texel, point, facing));
    }
    return sum.x / sum.y;
}

// The GTAO paper's fit of the light in a crease after all bounces, where the walls share one albedo.
fn after_bounces(visible: f32, albedo: vec3f) -> vec3f {
    let a = 2.0404 * albedo - 0.3324;
    let b = -4.7951 * albedo + 0.6417;
    let c = 2.7552 * albedo + 0.6903;
    return max(vec3f(visible), ((a * visible + b) * visible + c) * visible);
}

fn fragment(in: ScreenData) -> Outputs {
    if material.strength <= 0.0 {
        discard;
    }
    let pixel = vec2i(in.position.xy);
    let packed = textureLoad(packed_material, pixel, 0);
    if !is_lit(packed) {
        discard;
    }
    let visible = pow(max(upsample(pixel, in.uv), 1e-4), material.strength);
    let surface = unpack_material(packed);
    let albedo = surface.base_color * (1.0 - surface.metallic);
    let ambient = irradiance(textureLoad(normal, pixel, 0).xyz) * textureLoad(occlusion, pixel, 0).r;
    let bounced = (after_bounces(visible, albedo) - visible) * albedo * ambient * material.bounce;
    return Outputs(vec4f(visible), vec4f(bounced, 0.0));
}
