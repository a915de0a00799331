// Each slot is born again once a lifetime, at a moment of its own. That needs no list of free slots, whose order would
// depend on the threads' timing.

import super::super::particle::{GROUP, Particle, random};

const LONGEST_STEP = 1.0 / 30.0;
const MOST_STEPS = 240.0;
const BOUNCE = vec3f(0.7, -0.45, 0.7);

fn in_ball(chance: vec3f) -> vec3f {
    let y = chance.x * 2.0 - 1.0;
    let around = vec2f(cos(chance.y * 6.2831853), sin(chance.y * 6.2831853)) * sqrt(1.0 - y * y);
    return vec3f(around.x, y, around.y) * pow(chance.z + 1e-6, 1.0 / 3.0);
}

// No component depends on its own axis, so the flow swirls without bunching particles up.
fn wind(point: vec3f, time: f32) -> vec3f {
    let broad = point * 1.3 + time * vec3f(0.7, -0.9, 0.5);
    let fine = point * 3.1 - time * vec3f(1.1, 1.7, 0.8);
    return sin(broad.yzx) + cos(broad.zxy) + 0.6 * (sin(fine.zxy) + cos(fine.yzx));
}

// Moves a particle through the `seconds` that lead up to now.
fn advance(start: Particle, seconds: f32) -> Particle {
    var particle = start;
    let steps = i32(clamp(ceil(seconds / LONGEST_STEP), 1.0, MOST_STEPS));
    let delta = seconds / f32(steps);
    for (var index = 0; index < steps; index++) {
        let gust = wind(particle.position, frame.time - seconds + f32(index) * delta) * material.turbulence;
        particle.velocity = (particle.velocity + (material.gravity + gust) * delta) * exp(-material.drag * delta);
        particle.position += particle.velocity * delta;
        if particle.position.y < material.ground && particle.velocity.y < 0.0 {
            particle.position.y = material.ground;
            particle.velocity *= BOUNCE;
        }
    }
    return particle;
}

@compute @workgroup_size(GROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= material.count {
        return;
    }
    let clock = material.phase + f32(id.x) / f32(material.count);
    let generation = material.cycles + u32(clock) + 1u;
    let birth = random(id.x, generation, 0u);
    var particle = particles[id.x];
    var seconds = frame.delta;
    if particle.generation != generation {
        // It catches up from its birth, so the effect is in full flow on its first frame.
        let velocity = material.velocity + in_ball(random(id.x, generation, 1u).xyz) * material.spread;
        particle = Particle(material.position + in_ball(birth.xyz) * material.radius, 0.0, velocity, generation);
        seconds = fract(clock) * material.lifetime;
    }
    particle.age = fract(clock) / mix(0.4, 1.0, birth.w);
    if particle.age < 1.0 {
        particle = advance(particle, seconds);
        atomicAdd(&totals[id.x / GROUP], 1u);
    }
    particles[id.x] = particle;
}
