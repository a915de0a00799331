// glTF's metallic-roughness lighting, from the host's lights, environment and sun shadow.

import zero::prelude::normalize_or;
import zero::view::direction_to_eye;

const DIRECTIONAL = 0u;
const POINT = 1u;
const SPOT = 2u;

// An element of `@frame.lights`.
struct Light {
    position: vec3f,
    // Zero if it has no limit.
    range: f32,
    // The way that it shines.
    direction: vec3f,
    kind: u32,
    color: vec3f,
    // Lux for a directional light, else candela.
    intensity: f32,
    cone_scale: f32,
    cone_offset: f32,
}

struct Lighting {
    irradiance: array<vec4f, 9>,
    shadow_view_proj: mat4x4f,
    count: u32,
    environment_mips: u32,
    // The index of the light that casts, which is past the end if none does.
    shadow_light: u32,
    // 1 if the shadow map's depth grows away from the light, else -1.
    shadow_depth_sign: f32,
}

var<uniform> lighting: Lighting;
var<storage> lights: array<Light>;
var environment: texture_cube<f32>;
var environment_sampler: sampler;
var shadow_map: texture_depth_2d;

const PI = 3.14159265;
const LARGEST_HALF = 65504.0;

// What arrives at a point from one light.
struct Incoming {
    // Of unit length, towards the light.
    direction: vec3f,
    // On a surface that faces the light.
    illuminance: vec3f,
}

// All the light that a surface sends to the camera: direct, ambient and emitted.
fn shade(surface: Surface, position: vec3f) -> vec3f {
    let to_eye = direction_to_eye(position);
    var color = surface.emissive + ambient(surface, to_eye);
    for (var index = 0u; index < light_count(); index++) {
        let light = incoming(lights[index], position);
        let facing = dot(surface.normal, light.direction);
        if facing > 0.0 && any(light.illuminance != vec3f()) {
            let visible = shadow(index, position, surface.normal);
            color += brdf(surface, to_eye, light.direction) * light.illuminance * (facing * visible);
        }
    }
    return min(color, vec3f(LARGEST_HALF));
}

fn light_count() -> u32 {
    return lighting.count;
}

// Leaves out the shadow.
fn incoming(light: Light, position: vec3f) -> Incoming {
    let emitted = light.color * light.intensity;
    if light.kind == DIRECTIONAL {
        return Incoming(-light.direction, emitted);
    }
    let offset = light.position - position;
    let squared = max(dot(offset, offset), 1e-8);
    let direction = offset * inverseSqrt(squared);
    let reach = select(0.0, squared / (light.range * light.range), light.range > 0.0);
    let cone = saturate(dot(light.direction, -direction) * light.cone_scale + light.cone_offset);
    return Incoming(direction, emitted * (saturate(1.0 - reach * reach) * cone * cone / squared));
}

// How much of light `index` reaches a point, from 0 to 1. Off any surface, as in fog, pass a zero normal.
fn shadow(index: u32, position: vec3f, normal: vec3f) -> f32 {
    if index != lighting.shadow_light {
        return 1.0;
    }
    let size = vec2f(textureDimensions(shadow_map));
    let rows = transpose(lighting.shadow_view_proj);
    let texel = 2.0 / min(length(rows[0].xyz) * size.x, length(rows[1].xyz) * size.y);
    // Lift the point clear of its own surface over the whole width of the filter.
    let to_light = -lights[index].direction;
    let lifted = position + (normal * (0.5 + 2.0 * length(cross(normal, to_light))) + to_light) * texel;
    let clip = (lighting.shadow_view_proj * vec4f(lifted, 1.0)).xyz;
    if any(abs(clip.xy) > vec2f(1.0)) {
        return 1.0;
    }

    // A box three texels wide, from plain loads, because not every device can filter depth.
    let centre = (clip.xy * vec2f(0.5, -0.5) + 0.5) * size - 0.5;
    let depth = saturate(clip.z);
    var lit = 0.0;
    for (var tap = 0u; tap < 16u; tap++) {
        let at = floor(centre) + vec2f(vec2u(tap & 3u, tap >> 2u)) - 1.0;
        let weight = saturate(2.0 - abs(at - centre));
        let nearest = textureLoad(shadow_map, vec2i(at), 0);
        lit += weight.x * weight.y * step(0.0, (nearest - depth) * lighting.shadow_depth_sign);
    }
    return lit / 9.0;
}

// Lambert under GGX with height-correlated masking, stretched as KHR_materials_anisotropy says.
fn brdf(surface: Surface, to_eye: vec3f, to_light: vec3f) -> vec3f {
    let halfway = normalize_or(to_eye + to_light, surface.normal);
    let across = max(surface.roughness * surface.roughness, 0.002);
    let along = mix(across, 1.0, surface.anisotropy * surface.anisotropy);
    let axes = tangent_frame(surface);

    let stretched = halfway * axes / vec3f(along, across, 1.0);
    let spread = dot(stretched, stretched);
    let distribution = 1.0 / (PI * along * across * spread * spread);
    let eye = abs(to_eye * axes) * vec3f(along, across, 1.0);
    let light = abs(to_light * axes) * vec3f(along, across, 1.0);
    let visibility = 0.5 / max(light.z * length(eye) + eye.z * length(light), 1e-6);

    let turned = 1.0 - saturate(dot(to_eye, halfway));
    let grazing = turned * turned * turned * turned * turned;
    let diffuse = surface.base_color.rgb * ((1.0 - surface.metallic) * (1.0 - mix(0.04, 1.0, grazing)) / PI);
    return diffuse + mix(head_on_reflectance(surface), vec3f(1.0), grazing) * (distribution * visibility);
}

// The environment's light, with Fdez-Agüera's multiple scattering.
fn ambient(surface: Surface, to_eye: vec3f) -> vec3f {
    let split = split_sum(surface, to_eye);
    let single = specular_share(surface, to_eye);
    let lost = 1.0 - split.x - split.y;
    let average = mix(head_on_reflectance(surface), vec3f(1.0), 1.0 / 21.0);
    let multiple = single * average * lost / (1.0 - average * lost);
    let diffuse = surface.base_color.rgb * (1.0 - surface.metallic) * (1.0 - single - multiple);
    let reflected = reflected_environment(surface, to_eye);
    return (single * reflected + (multiple + diffuse) * irradiance(surface.normal)) * surface.occlusion;
}

// Karis's analytic fit of the scale and the bias that a surface's lobe gives its reflectance.
fn split_sum(surface: Surface, to_eye: vec3f) -> vec2f {
    let facing = saturate(dot(surface.normal, to_eye));
    let fit = surface.roughness * vec4f(-1.0, -0.0275, -0.572, 0.022) + vec4f(1.0, 0.0425, 1.04, -0.04);
    return vec2f(-1.04, 1.04) * (min(fit.x * fit.x, exp2(-9.28 * facing)) * fit.x + fit.y) + fit.zw;
}

// How much of what a surface mirrors reaches the eye.
fn specular_share(surface: Surface, to_eye: vec3f) -> vec3f {
    let split = split_sum(surface, to_eye);
    return max(head_on_reflectance(surface) * split.x + split.y, vec3f());
}

// The environment as a surface mirrors it.
fn reflected_environment(surface: Surface, to_eye: vec3f) -> vec3f {
    // An anisotropic surface reflects like a cylinder, so its normal bends towards the eye.
    let axis = tangent_frame(surface)[1];
    let straight = 1.0 - surface.anisotropy * (1.0 - surface.roughness);
    let cylinder = cross(cross(axis, to_eye), axis);
    let bent = normalize_or(mix(cylinder, surface.normal, straight * straight * straight * straight), surface.normal);
    let direction = mix(reflect(-to_eye, bent), bent, surface.roughness * surface.roughness);
    let mip = surface.roughness * f32(lighting.environment_mips - 1u);
    return textureSampleLevel(environment, environment_sampler, normalize_or(direction, bent), mip).rgb;
}

// What a white matte surface with this unit normal shows under the environment.
fn irradiance(n: vec3f) -> vec3f {
    let sum = lighting.irradiance[0] * 0.2820948
        + (lighting.irradiance[1] * n.y + lighting.irradiance[2] * n.z + lighting.irradiance[3] * n.x) * 0.4886025
        + (lighting.irradiance[4] * n.x * n.y + lighting.irradiance[5] * n.y * n.z) * 1.0925484
        + lighting.irradiance[6] * (3.0 * n.z * n.z - 1.0) * 0.31539157
        + lighting.irradiance[7] * n.x * n.z * 1.0925484
        + lighting.irradiance[8] * (n.x * n.x - n.y * n.y) * 0.5462742;
    return max(sum.rgb, vec3f());
}

fn head_on_reflectance(surface: Surface) -> vec3f {
    return mix(vec3f(0.04), surface.base_color.rgb, surface.metallic);
}

// Its columns are the direction of anisotropy, the direction across it, and the normal.
fn tangent_frame(surface: Surface) -> mat3x3f {
    let any_direction = zero::gbuffer_material::anisotropy_axes(surface.normal)[1];
    let across = normalize_or(cross(surface.normal, surface.anisotropy_direction), any_direction);
    return mat3x3f(cross(across, surface.normal), across, surface.normal);
}
