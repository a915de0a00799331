// Integrates a volume along the view ray in closed form, so there is no marching, noise or banding. In the volume's own
// space it runs from -1 to 1, and its density falls smoothly to zero at its surface.

import zero::view::{view_position, view_ray, world_position};

const BOX = 0u;
const LIGHT = 2u;
// The squared radius of a light's bright core.
const CORE = 0.004;

// Where a ray of unit direction enters and leaves. The first is the greater if it misses.
fn span(start: vec3f, direction: vec3f) -> vec2f {
    if material.shape == BOX {
        let rate = 1.0 / select(direction, vec3f(1e-9), abs(direction) < vec3f(1e-9));
        let enter = -start * rate - abs(rate);
        let leave = -start * rate + abs(rate);
        return vec2f(max(enter.x, max(enter.y, enter.z)), min(leave.x, min(leave.y, leave.z)));
    }
    let closest = -dot(start, direction);
    let passing = start + direction * closest;
    return closest + vec2f(-1.0, 1.0) * sqrt(max(1.0 - dot(passing, passing), 0.0));
}

fn density(point: vec3f) -> f32 {
    let slabs = 1.0 - point * point;
    let ball = 1.0 - dot(point, point);
    return select(ball * ball, slabs.x * slabs.y * slabs.z, material.shape == BOX);
}

// Both densities are polynomials of degree six at most, which four Gauss-Legendre points integrate exactly.
fn fog(middle: vec3f, half_chord: vec3f) -> f32 {
    let inner = density(middle + half_chord * 0.33998104) + density(middle - half_chord * 0.33998104);
    let outer = density(middle + half_chord * 0.86113631) + density(middle - half_chord * 0.86113631);
    return (inner * 0.65214515 + outer * 0.34785485) * length(half_chord);
}

// The integral of the inverse-square law under the sphere's falloff: (1 - r²)² · CORE / (r² + CORE).
fn lamp(start: vec3f, direction: vec3f, ends: vec2f) -> f32 {
    let t = ends + dot(start, direction);
    let passing = cross(start, direction);
    let squared = dot(passing, passing) + CORE;
    let k = 1.0 + CORE;
    let sum = k * k * inverseSqrt(squared) * atan(t * inverseSqrt(squared)) + (squared - 2.0 * k + t * t / 3.0) * t;
    return (sum.y - sum.x) * CORE;
}

fn fragment(in: ScreenData) -> vec4f {
    if material.strength <= 0.0 {
        discard;
    }
    let on_plane = camera.inv_view * vec4f(view_position(in.uv, 0.5).xy, 0.0, 1.0);
    let eye = select(camera.position, on_plane.xyz, camera.orthographic != 0u);
    let ray = view_ray(in.uv);
    let surface = dot(world_position(in.uv, textureLoad(depth, vec2i(in.position.xy), 0)) - eye, ray);

    let scale = length(ray / material.half_size);
    let start = (eye - material.position) / material.half_size;
    let direction = ray / material.half_size / scale;
    // Starting no sooner than the eye is all it takes to be right from inside.
    let whole = span(start, direction);
    let ends = vec2f(max(whole.x, 0.0), min(whole.y, surface * scale));
    if ends.x >= ends.y {
        discard;
    }
    let amount = material.density * material.strength / scale;
    if material.shape == LIGHT {
        return vec4f(material.color.rgb * max(lamp(start, direction, ends) * amount, 0.0), 0.0);
    }
    let thickness = fog(start + direction * (ends.x + ends.y) * 0.5, direction * (ends.y - ends.x) * 0.5);
    return vec4f(material.color.rgb, 1.0) * (1.0 - exp(-max(thickness * amount, 0.0)));
}
