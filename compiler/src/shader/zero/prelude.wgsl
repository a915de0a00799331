// What every shader sees without an import.

// Each projection carries this frame's jitter, `prev_view_proj` too, so reprojecting leaves the jitter out.
struct Camera {
    view: mat4x4f,
    proj: mat4x4f,
    view_proj: mat4x4f,
    inv_view_proj: mat4x4f,
    prev_view_proj: mat4x4f,
    inv_view: mat4x4f,
    inv_proj: mat4x4f,
    position: vec3f,
    near: f32,
    size: vec2f,
    jitter: vec2f,
    far: f32,
    far_depth: f32,
    orthographic: u32,
}

struct Frame {
    time: f32,
    delta: f32,
    index: u32,
    prev_time: f32,
}

var<uniform> camera: Camera;
var<uniform> frame: Frame;

struct ScreenData {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

struct VertexData {
    position: vec3f,
    normal: vec3f,
    tangent: vec4f,
    uv: vec2f,
    color: vec4f,
    instance: u32,
    time: f32,
    model: mat4x4f,
    view_proj: mat4x4f,
    uv1: vec2f,
}

struct FragmentData {
    position: vec4f,
    world_position: vec3f,
    // Of unit length, and out of the front face even when the back is seen.
    normal: vec3f,
    uv: vec2f,
    color: vec4f,
    front_facing: bool,
    entity: u32,
    // Zero if the mesh has none. The bitangent is `cross(normal, tangent.xyz) * tangent.w`.
    tangent: vec4f,
    uv1: vec2f,
    instance: u32,
}

struct Surface {
    base_color: vec4f,
    metallic: f32,
    roughness: f32,
    // In world space. Zero stands for the mesh's own.
    normal: vec3f,
    emissive: vec3f,
    occlusion: f32,
    anisotropy: f32,
    // The way that highlights stretch, in world space. Zero stands for the mesh's tangent.
    anisotropy_direction: vec3f,
}

// A half-rough dielectric in the vertex colour, facing the viewer.
fn default_surface(in: FragmentData) -> Surface {
    return isotropic_surface(in.color, 0.0, 0.5, select(-in.normal, in.normal, in.front_facing), vec3f(), 1.0);
}

// What `var s: Surface;` starts as.
fn blank_surface() -> Surface {
    return isotropic_surface(vec4f(0.0, 0.0, 0.0, 1.0), 0.0, 0.0, vec3f(), vec3f(), 1.0);
}

fn isotropic_surface(
    base_color: vec4f, metallic: f32, roughness: f32, normal: vec3f, emissive: vec3f, occlusion: f32,
) -> Surface {
    return Surface(base_color, metallic, roughness, normal, emissive, occlusion, 0.0, vec3f());
}

// `v` at unit length, or `fallback` if it has no direction.
fn normalize_or(v: vec3f, fallback: vec3f) -> vec3f {
    let squared = dot(v, v);
    return select(fallback, v * inverseSqrt(max(squared, 1e-30)), squared > 1e-30);
}
