// The engine's own forward shader.

struct Draw {
    view_proj: mat4x4f,
    centre: vec4f,
    size: vec4f,
    color: vec4f,
}

var<immediate> draw: Draw;

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) normal: vec3f,
    @location(1) color: vec3f,
}

struct Targets {
    @location(0) shaded: vec4f,
    @location(1) normal: vec4f,
}

@vertex
fn vertex(@location(0) position: vec3f, @location(1) normal: vec3f) -> Varyings {
    return Varyings(draw.view_proj * vec4f(draw.centre.xyz + draw.size.xyz * position, 1.0), normal, draw.color.rgb);
}

@fragment
fn fragment(in: Varyings) -> Targets {
    let light = 0.3 + 0.7 * max(dot(in.normal, vec3f(0.36, 0.8, 0.48)), 0.0);
    return Targets(vec4f(in.color * light, 1.0), vec4f(in.normal, 0.0));
}
