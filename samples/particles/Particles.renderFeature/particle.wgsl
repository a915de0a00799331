// The threads in a group. init.luau has this number too, and the size of a `Particle`.
const GROUP = 128u;

struct Particle {
    position: vec3f,
    // From 0 at birth to 1 at death, and on until its slot is used again.
    age: f32,
    velocity: vec3f,
    // Which of its slot's lives this is. A new buffer holds 0, which is none.
    generation: u32,
}

// Four numbers from 0 to 1, which depend only on the arguments.
fn random(index: u32, generation: u32, stream: u32) -> vec4f {
    var bits = index * 0x9e3779b9u + generation * 0x7f4a7c15u + (stream * 4u + vec4u(0u, 1u, 2u, 3u)) * 0x632be5abu;
    bits = (bits ^ (bits >> vec4u(16u))) * 0x85ebca6bu;
    bits = (bits ^ (bits >> vec4u(13u))) * 0xc2b2ae35u;
    return vec4f((bits ^ (bits >> vec4u(16u))) >> vec4u(8u)) / 16777216.0;
}
