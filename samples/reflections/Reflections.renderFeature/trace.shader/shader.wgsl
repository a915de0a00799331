// Follows a few rays of each pixel's lobe. It gives the light that they found, and in alpha the share that found any.

import super::super::common::{STRIDE, pixel_size, sharing};
import super::super::march::march;
import zero::gbuffer_material::{anisotropy_axes, is_lit, unpack_material};
import zero::view::view_position;

override RAYS = 1u;

// The pixels of each 4×4 tile have different directions, which `resolve` gathers.
const TILE = 16u;
// The outer part of the lobe is left out: it holds little light and most of the noise.
const LOBE = 0.7;

// The place of a pixel in Bayer's 4×4 order.
fn turn(texel: vec2u) -> u32 {
    let mixed = texel.x ^ texel.y;
    return ((mixed & 1u) << 3u) | ((texel.y & 1u) << 2u) | (mixed & 2u) | ((texel.y & 2u) >> 1u);
}

// One of GGX's visible normals, by Dupuy and Benyoub's spherical caps, from a spiral of evenly spread points.
fn facet(facing: vec3f, to_eye: vec3f, width: f32, index: u32) -> vec3f {
    let across = anisotropy_axes(facing);
    let axes = mat3x3f(across[0], across[1], facing);
    let eye = normalize(to_eye * axes * vec3f(width, width, 1.0));
    let height = 1.0 - LOBE * (f32(index) + 0.5) / f32(TILE * RAYS) * (1.0 + eye.z);
    let angle = (fract(f32(index) * 0.618034) - 0.5) * 6.283185;
    let halfway = vec3f(vec2f(cos(angle), sin(angle)) * sqrt(saturate(1.0 - height * height)), height) + eye;
    return axes * normalize(halfway * vec3f(width, width, 1.0));
}

// The light along one ray, times how far it is trusted, and that trust.
fn follow(origin: vec3f, direction: vec3f, cone: f32) -> vec4f {
    let to_near_plane = (-origin.z - camera.near) / max(direction.z, 1e-6);
    let hit = march(origin, origin + direction * min(material.distance, 0.99 * to_near_plane));
    if hit.z == 0.0 {
        return vec4f();
    }
    let uv = hit.xy / camera.size;
    let point = view_position(uv, textureLoad(depth, vec2i(hit.xy), 0));
    let travelled = distance(origin, point);
    // Each ray stands for a cone, and reads a mip as wide as that.
    let mip = log2(max(travelled * cone / pixel_size(point), 1.0));
    let soft = textureSampleLevel(colors, colors_sampler, uv, mip - 1.0).rgb;
    let light = mix(textureSampleLevel(shaded, shaded_sampler, uv, 0.0).rgb, soft, saturate(mip));
    // What is about to leave the screen or the ray's range fades out, and does not pop.
    let inside = saturate(min(uv, 1.0 - uv) / vec2f(0.02, 0.1));
    return vec4f(light, 1.0) * (inside.x * inside.y * saturate(4.0 - 4.0 * travelled / material.distance));
}

fn fragment(in: ScreenData) -> vec4f {
    let pixel = vec2i(in.position.xy) * STRIDE;
    let packed = textureLoad(packed_material, pixel, 0);
    let roughness = unpack_material(packed).roughness;
    if !is_lit(packed) || roughness >= material.roughness {
        return vec4f();
    }
    let point = view_position((vec2f(pixel) + 0.5) / camera.size, textureLoad(depth, pixel, 0));
    let facing = normalize((camera.view * vec4f(textureLoad(normal, pixel, 0).xyz, 0.0)).xyz);
    let to_eye = select(normalize(-point), vec3f(0.0, 0.0, 1.0), camera.orthographic != 0u);
    // Clear of the steps in which pixels hold its own surface.
    let origin = point + facing * (1.5 * pixel_size(point));
    let width = max(roughness * roughness * sharing(roughness), 1e-4);
    var sum = vec4f();
    for (var ray = 0u; ray < RAYS; ray++) {
        let scattered = reflect(-to_eye, facet(facing, to_eye, width, ray * TILE + turn(vec2u(in.position.xy))));
        let direction = select(reflect(scattered, facing), scattered, dot(scattered, facing) > 0.0);
        sum += follow(origin, direction, 4.0 * width / sqrt(f32(TILE * RAYS)));
    }
    return sum / f32(RAYS);
}
