import super::shapes::distance_to_shape;
import zero::view::{is_sky, view_ray, world_position};

fn to_box(point: vec3f) -> vec3f {
    return (material.to_box * vec4f(point, 1.0)).xyz;
}

// Where the next pixel's ray meets this pixel's surface. Unlike `dpdx`, this is right at the edges of objects too.
fn beside(uv: vec2f, seen: f32, point: vec3f, surface: vec3f) -> vec2f {
    let start = world_position(uv, seen);
    let ray = view_ray(uv);
    return to_box(start + ray * (dot(start - point, surface) / max(-dot(ray, surface), 0.02))).xy;
}

fn fragment(in: ScreenData) -> vec4f {
    if material.strength <= 0.0 {
        discard;
    }
    let pixel = vec2i(in.position.xy);
    let seen = textureLoad(depth, pixel, 0);
    let point = world_position(in.uv, seen);
    let local = to_box(point);
    if is_sky(seen) || any(abs(local) >= vec3f(1.0)) {
        discard;
    }
    let surface = textureLoad(normal, pixel, 0).xyz;
    let facing = dot(surface, normalize(transpose(material.to_box)[2].xyz));

    let edge = distance_to_shape(local.xy);
    let right = distance_to_shape(beside(in.uv + vec2f(1.0, 0.0) / camera.size, seen, point, surface));
    let below = distance_to_shape(beside(in.uv + vec2f(0.0, 1.0) / camera.size, seen, point, surface));
    let covered = saturate(0.5 - edge / max(length(vec2f(right, below) - edge), 1e-5));

    let fade = smoothstep(material.fade.x, material.fade.y, facing) * saturate(4.0 - 4.0 * abs(local.z));
    let alpha = covered * fade * material.color.a * material.strength;
    if material.glow > 0.0 {
        return vec4f(material.color.rgb * (material.glow * alpha), 0.0);
    }
    return vec4f(mix(vec3f(1.0), material.color.rgb, alpha), 1.0);
}
