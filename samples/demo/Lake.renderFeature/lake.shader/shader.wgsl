import package::noise::{cell_noise, smooth_noise};
import super::sky::sky;
import zero::view::{is_sky, linear_depth, project, view_ray, world_position};

const STEPS = 48;
const DEEP = vec3f(0.004, 0.012, 0.026);

fn ripples(point: vec2f) -> vec2f {
    let broad = point * vec2f(0.9, 2.2) + frame.time * 0.3;
    let fine = point * vec2f(3.0, 7.0) - frame.time * 0.5;
    let slope = vec2f(smooth_noise(broad), smooth_noise(broad + 31.0)) - 0.5;
    return slope + 0.6 * (vec2f(smooth_noise(fine), smooth_noise(fine + 31.0)) - 0.5);
}

// Walks the ray over the depth buffer. Temporal anti-aliasing smooths the noise in where its steps fall.
fn reflection(start: vec3f, ray: vec3f, noise: f32) -> vec3f {
    for (var index = 0; index < STEPS; index++) {
        let share = (f32(index) + noise) / f32(STEPS);
        let at = project(start + ray * (0.02 + 14.0 * share * share));
        if any(at != saturate(at)) {
            break;
        }
        let pixel = vec2i(at.xy * camera.size);
        let behind = linear_depth(at.z) - linear_depth(textureLoad(depth, pixel, 0));
        // Things are taken to be a little thicker than a step is long.
        if behind > 0.0 && behind < 0.1 + 0.6 * share {
            return textureLoad(shaded, pixel, 0).rgb;
        }
    }
    return sky(ray);
}

fn fragment(in: ScreenData) -> vec4f {
    let pixel = vec2i(in.position.xy);
    let seen = textureLoad(depth, pixel, 0);
    let point = world_position(in.uv, seen);
    if !is_sky(seen) && point.y > 0.0 {
        discard;
    }
    let ray = view_ray(in.uv);
    var color = vec3f();
    if ray.y >= 0.0 {
        color = sky(ray);
    } else {
        let start = world_position(in.uv, 1.0 - camera.far_depth);
        let water = start - ray * (start.y / ray.y);
        let slope = ripples(water.xz) * 0.07 * saturate(-ray.y * 7.0);
        let normal = normalize(vec3f(slope.x, 1.0, slope.y));
        let fresnel = mix(0.1, 0.95, pow(saturate(1.0 + dot(ray, normal)), 3.5));
        let below = mix(DEEP, textureLoad(shaded, pixel, 0).rgb, exp(min(point.y, 0.0) * 9.0) * 0.6);
        let noise = cell_noise(in.position.xy + f32(frame.index % 64u) * 977.0);
        color = mix(below, reflection(water, reflect(ray, normal), noise), fresnel);
    }
    return vec4f(color, 1.0);
}
