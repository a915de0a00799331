// Between the screen and the world, under any projection and either direction of depth.

import zero::prelude::normalize_or;

// With no far plane the sky has w = 0, and is put this far away instead.
const FARTHEST = 1e12;

fn view_position(uv: vec2f, depth: f32) -> vec3f {
    let point = camera.inv_proj * vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, depth, 1.0);
    return point.xyz / max(point.w, 1.0 / FARTHEST);
}

fn world_position(uv: vec2f, depth: f32) -> vec3f {
    return (camera.inv_view * vec4f(view_position(uv, depth), 1.0)).xyz;
}

// The distance in front of the camera, along its axis.
fn linear_depth(depth: f32) -> f32 {
    return -view_position(vec2f(0.5), depth).z;
}

fn is_sky(depth: f32) -> bool {
    return depth == camera.far_depth;
}

// The unit direction in which the pixel at `uv` looks, in world space.
fn view_ray(uv: vec2f) -> vec3f {
    let ray = select(view_position(uv, 0.5), vec3f(0.0, 0.0, -1.0), camera.orthographic != 0u);
    return normalize((camera.inv_view * vec4f(ray, 0.0)).xyz);
}

// The unit direction from a point in the world back along its view ray.
fn direction_to_eye(point: vec3f) -> vec3f {
    let back = camera.inv_view[2].xyz;
    return normalize_or(select(camera.position - point, back, camera.orthographic != 0u), back);
}

// The uv and depth at which a point in the world is seen.
fn project(point: vec3f) -> vec3f {
    let clip = camera.view_proj * vec4f(point, 1.0);
    return clip.xyz / clip.w * vec3f(0.5, -0.5, 1.0) + vec3f(0.5, 0.5, 0.0);
}

// How far a still point, or the sky, has moved in uv since last frame.
fn camera_motion(uv: vec2f, depth: f32) -> vec2f {
    let point = select(vec4f(world_position(uv, depth), 1.0), vec4f(view_ray(uv), 0.0), is_sky(depth));
    // An orthographic camera sees the sky in one colour, which does not move.
    if point.w == 0.0 && camera.orthographic != 0u {
        return vec2f();
    }
    return motion_between((camera.view_proj * point).xyw, (camera.prev_view_proj * point).xyw);
}

// The uv from one clip position to another, each given as xyw. What was behind the eye came from far off screen.
fn motion_between(now: vec3f, before: vec3f) -> vec2f {
    let moved = now.xy / max(now.z, 1e-9) - before.xy / max(before.z, 1e-9);
    return clamp(moved * vec2f(0.5, -0.5), vec2f(-1000.0), vec2f(1000.0));
}
