// What generated entry points do around an author's functions.

import zero::gbuffer_material::{anisotropy_axes, pack_material, pack_normal};
import zero::prelude::normalize_or;

// One triangle that covers the screen.
fn screen_corner(index: u32) -> ScreenData {
    let uv = vec2f(vec2u(index & 2u, (index << 1u) & 2u));
    return ScreenData(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
}

struct Draw {
    model_rows: mat3x4f,
    previous_model_rows: mat3x4f,
    entity: u32,
}

var<immediate> draw: Draw;

struct Mesh {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec4f,
    @location(3) uv: vec2f,
    @location(4) uv1: vec2f,
    @location(5) color: vec4f,
    @location(6) previous_position: vec3f,
    @builtin(instance_index) instance: u32,
}

struct Varyings {
    @builtin(position) @invariant position: vec4f,
    @location(0) world_position: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec4f,
    @location(3) uvs: vec4f,
    @location(4) color: vec4f,
    @location(5) @interpolate(flat) entity_and_instance: vec2u,
    // The xyw of the clip position, in this frame and the last.
    @location(6) now: vec3f,
    @location(7) before: vec3f,
}

struct GBuffer {
    @location(0) normal: vec4f,
    @location(1) material: vec4u,
    @location(2) emissive: vec4f,
    @location(3) motion: vec2f,
    @location(4) entity: u32,
    @location(5) occlusion: f32,
}

fn this_frame(mesh: Mesh) -> VertexData {
    return vertex_data(mesh, mesh.position, frame.time, draw.model_rows, camera.view_proj);
}

fn last_frame(mesh: Mesh) -> VertexData {
    return vertex_data(mesh, mesh.previous_position, frame.prev_time, draw.previous_model_rows, camera.prev_view_proj);
}

fn vertex_data(mesh: Mesh, position: vec3f, time: f32, rows: mat3x4f, view_proj: mat4x4f) -> VertexData {
    let model = transpose(mat4x4f(rows[0], rows[1], rows[2], vec4f(0.0, 0.0, 0.0, 1.0)));
    return VertexData(
        position, mesh.normal, mesh.tangent, mesh.uv, mesh.color, mesh.instance, time, model, view_proj, mesh.uv1,
    );
}

fn clip_position(v: VertexData) -> vec4f {
    return v.view_proj * (v.model * vec4f(v.position, 1.0));
}

fn varyings(v: VertexData, clip: vec4f, last_clip: vec4f) -> Varyings {
    let linear = mat3x3f(v.model[0].xyz, v.model[1].xyz, v.model[2].xyz);
    // The cofactor matrix turns normals as the inverse transpose does, but for the determinant's sign.
    let cofactors = mat3x3f(cross(linear[1], linear[2]), cross(linear[2], linear[0]), cross(linear[0], linear[1]));
    let handedness = select(1.0, -1.0, dot(linear[0], cofactors[0]) < 0.0);
    return Varyings(
        clip,
        (v.model * vec4f(v.position, 1.0)).xyz,
        normalize_or(cofactors * v.normal * handedness, v.normal),
        vec4f(normalize_or(linear * v.tangent.xyz, vec3f()), v.tangent.w * handedness),
        vec4f(v.uv, v.uv1),
        // Zero is the one value that interpolates exactly, and most meshes are white.
        v.color - 1.0,
        vec2u(draw.entity, v.instance),
        clip.xyw,
        last_clip.xyw,
    );
}

fn fragment_data(v: Varyings, front_facing: bool) -> FragmentData {
    let normal = normalize_or(v.normal, vec3f(0.0, 0.0, 1.0));
    let tangent = normalize_or(v.tangent.xyz - normal * dot(normal, v.tangent.xyz), vec3f());
    return FragmentData(
        v.position, v.world_position, normal, v.uvs.xy, v.color + 1.0, front_facing, v.entity_and_instance.x,
        vec4f(tangent, sign(v.tangent.w)), v.uvs.zw, v.entity_and_instance.y,
    );
}

// Fills in what an author left at zero, and keeps the rest in the range that the G-buffer can hold.
fn complete(surface: Surface, in: FragmentData) -> Surface {
    let normal = normalize_or(surface.normal, default_surface(in).normal);
    let wanted = normalize_or(surface.anisotropy_direction, in.tangent.xyz);
    return Surface(
        saturate(surface.base_color), saturate(surface.metallic), saturate(surface.roughness), normal,
        surface.emissive, saturate(surface.occlusion), saturate(surface.anisotropy),
        normalize_or(wanted - normal * dot(normal, wanted), anisotropy_axes(normal)[0]),
    );
}

fn lit_color(surface: Surface, in: FragmentData) -> vec4f {
    let whole = complete(surface, in);
    return vec4f(zero::lights::shade(whole, in.world_position), whole.base_color.a);
}

fn lit_texels(surface: Surface, in: FragmentData, v: Varyings) -> GBuffer {
    let whole = complete(surface, in);
    var texels = unlit_texels(vec4f(whole.emissive, 1.0), in, v);
    texels.normal = pack_normal(whole.normal, whole.anisotropy, whole.anisotropy_direction);
    texels.material = pack_material(whole.base_color.rgb, whole.metallic, whole.roughness);
    texels.occlusion = whole.occlusion;
    return texels;
}

fn unlit_texels(color: vec4f, in: FragmentData, v: Varyings) -> GBuffer {
    let motion = zero::view::motion_between(v.now, v.before);
    return GBuffer(vec4f(default_surface(in).normal, 0.0), vec4u(), color, motion, in.entity, 1.0);
}
