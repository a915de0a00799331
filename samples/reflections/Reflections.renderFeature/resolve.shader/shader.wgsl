// Gathers the rays of a pixel's neighbours, and adds the difference between what they found and the environment.

import super::super::common::{STRIDE, pixel_size, sharing};
import zero::gbuffer_material::{gbuffer_surface, is_lit, unpack_material};
import zero::lights::{reflected_environment, specular_share};
import zero::view::{direction_to_eye, view_position, world_position};

// How surely another pixel shows the same surface: it must lie in the same plane, face the same way and be as rough.
fn likeness(other: vec2i, point: vec3f, surface: Surface) -> f32 {
    let facing = (camera.view * vec4f(surface.normal, 0.0)).xyz;
    let there = view_position((vec2f(other) + 0.5) / camera.size, textureLoad(depth, other, 0));
    let off_plane = min(abs(dot(there - point, facing)) / pixel_size(point), 1e3);
    let aligned = saturate(dot(textureLoad(normal, other, 0).xyz, surface.normal));
    let rougher = 12.0 * (unpack_material(textureLoad(packed_material, other, 0)).roughness - surface.roughness);
    return (pow(aligned, 16.0) + 1e-4) / (1.0 + off_plane * off_plane + rougher * rougher);
}

fn gather(pixel: vec2i, point: vec3f, surface: Surface) -> vec4f {
    // From a tent that only interpolates, to a box that holds each ray of a 4×4 tile once.
    let radius = mix(1.0, 2.5, sharing(surface.roughness));
    let last = vec2i(textureDimensions(rays)) - 1;
    var sum = vec4f();
    var total = 0.0;
    for (var tap = 0; tap < 25; tap++) {
        let texel = pixel / STRIDE + vec2i(tap % 5, tap / 5) - 2;
        let share = saturate(radius - abs(vec2f(texel * STRIDE - pixel)) / f32(STRIDE));
        if share.x * share.y > 0.0 && all(texel >= vec2i()) && all(texel <= last) {
            let weight = share.x * share.y * likeness(texel * STRIDE, point, surface);
            sum += textureLoad(rays, texel, 0) * weight;
            total += weight;
        }
    }
    return sum / max(total, 1e-20);
}

fn fragment(in: ScreenData) -> vec4f {
    if material.strength <= 0.0 {
        return vec4f();
    }
    let pixel = vec2i(in.position.xy);
    let packed = textureLoad(packed_material, pixel, 0);
    let surface = gbuffer_surface(textureLoad(normal, pixel, 0), packed, vec3f(), textureLoad(occlusion, pixel, 0).r);
    let fade = saturate(4.0 - 4.0 * surface.roughness / material.roughness);
    if !is_lit(packed) || fade == 0.0 {
        return vec4f();
    }
    let seen = textureLoad(depth, pixel, 0);
    let found = gather(pixel, view_position(in.uv, seen), surface);
    let to_eye = direction_to_eye(world_position(in.uv, seen));
    let hidden = reflected_environment(surface, to_eye) * (surface.occlusion * found.a);
    return vec4f(specular_share(surface, to_eye) * (found.rgb - hidden) * (material.strength * fade), 0.0);
}
