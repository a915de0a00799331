struct Values { low: vec4f, high: vec4f, color: vec4f }

@group(0) @binding(0) var<uniform> values: Values;
@group(0) @binding(1) var source: texture_2d<f32>;
@group(0) @binding(2) var nearest: sampler;

struct Screen { @builtin(position) position: vec4f, @location(0) clip: vec2f }

@vertex fn screen(@builtin(vertex_index) index: u32) -> Screen {
    let clip = vec2f(vec2u(index & 1u, index >> 1u)) * 4.0 - 1.0;
    return Screen(vec4f(clip, 0.0, 1.0), clip);
}

@fragment fn link(in: Screen) -> @location(0) vec4f {
    let before = textureSampleLevel(source, nearest, in.clip * 0.49 + 0.5, 0.0);
    return fract(before + values.color + in.clip.xyxy * 0.1);
}

// Paints the part of a wall, 10 units ahead of a 90° camera, that is inside the box. The box is relative to the eye.
@fragment fn decal(in: Screen) -> @location(0) vec4f {
    let wall = in.clip * 10.0;
    let inside = all(wall >= values.low.xy) && all(wall <= values.high.xy);
    return select(vec4f(), values.color * textureSampleLevel(source, nearest, wall, 0.0), inside);
}
