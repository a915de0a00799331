// egui's meshes. Their colours and textures are premultiplied sRGB.

@group(0) @binding(0) var atlas: texture_2d<f32>;
@group(0) @binding(1) var atlas_sampler: sampler;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) color: vec4f,
}

// `place` runs from 0 to 1 across and down the window.
@vertex
fn corner(@location(0) place: vec2f, @location(1) uv: vec2f, @location(2) color: vec4f) -> Corner {
    return Corner(vec4(place.x * 2.0 - 1.0, 1.0 - place.y * 2.0, 0.0, 1.0), uv, color);
}

fn shade(in: Corner) -> vec4f {
    return in.color * textureSample(atlas, atlas_sampler, in.uv);
}

@fragment
fn as_srgb(in: Corner) -> @location(0) vec4f {
    return shade(in);
}

// For a target that encodes what it is given.
@fragment
fn as_linear(in: Corner) -> @location(0) vec4f {
    let color = shade(in);
    let linear = select(pow((color.rgb + 0.055) / 1.055, vec3(2.4)), color.rgb / 12.92, color.rgb <= vec3(0.04045));
    return vec4(linear, color.a);
}
