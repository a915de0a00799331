struct Paint { color: vec4f, depth: f32, rounds: u32 }

@group(0) @binding(0) var<uniform> paint: Paint;
@group(0) @binding(1) var source: texture_2d<f32>;
@group(0) @binding(1) var depths: texture_depth_2d;
@group(0) @binding(1) var cube: texture_cube<f32>;
@group(0) @binding(1) var<storage, read_write> words: array<u32>;
@group(0) @binding(1) var<storage> constants: array<u32>;
@group(0) @binding(1) var cubes: texture_cube_array<f32>;
@group(0) @binding(2) var result: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(2) var nearest: sampler;

// A counter-clockwise triangle over the whole target.
@vertex fn screen(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(index & 1u, index >> 1u)) * 4.0 - 1.0, paint.depth, 1.0);
}

@vertex fn mesh(@location(0) position: vec2f) -> @builtin(position) vec4f {
    return vec4f(position, paint.depth, 1.0);
}

@fragment fn fill() -> @location(0) vec4f {
    return paint.color;
}

// Paints only the pixels from `color.xy` up to `color.zw`, in a shade of `depth`.
@fragment fn decal(@builtin(position) at: vec4f) -> @location(0) vec4f {
    if any(at.xy < paint.color.xy) || any(at.xy > paint.color.zw) { discard; }
    return vec4f(paint.depth);
}

@fragment fn add(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return textureLoad(source, vec2u(at.xy) % textureDimensions(source), 0) + paint.color;
}

fn scramble(at: vec2u) -> vec4f {
    let texel = textureLoad(source, (at.yx + 1u) % textureDimensions(source), 0);
    return fract(texel.gbar * 0.7 + paint.color + f32(at.x + 3u * at.y) * 0.03);
}

@fragment fn mix_drawn(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return scramble(vec2u(at.xy));
}

@compute @workgroup_size(1) fn mix_stored(@builtin(global_invocation_id) at: vec3u) {
    textureStore(result, at.xy, scramble(at.xy));
}

@fragment fn show_depth(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return vec4f(textureLoad(depths, vec2u(at.xy), 0));
}

@fragment fn show_cube() -> @location(0) vec4f {
    return textureSampleLevel(cube, nearest, paint.color.xyz, paint.color.w);
}

@fragment fn toil(@builtin(position) at: vec4f) -> @location(0) vec4f {
    var value = at.x;
    for (var round = 0u; round < paint.rounds; round++) { value = sin(value) + at.y; }
    return vec4f(fract(value));
}

@compute @workgroup_size(1) fn count(@builtin(global_invocation_id) at: vec3u) {
    let index = at.x + at.y + 2u * at.z;
    words[index] += paint.rounds + index;
}

@fragment fn show_word() -> @location(0) vec4f {
    return vec4f(f32(constants[0]));
}

@fragment fn show_cubes() -> @location(0) vec4f {
    return vec4f(f32(textureNumLayers(cubes)));
}

@fragment fn count_fragments() -> @location(0) vec4f {
    words[0] += 1u;
    return paint.color;
}

@vertex fn count_vertices() -> @builtin(position) vec4f {
    words[0] += 1u;
    return paint.color;
}

var<workgroup> shared_word: u32;

@compute @workgroup_size(1) fn share() {
    words[0] = shared_word;
}

@group(0) @binding(1) var<storage, read_write> counter: atomic<u32>;

@fragment fn count_atomically() {
    atomicAdd(&counter, 1u);
}
