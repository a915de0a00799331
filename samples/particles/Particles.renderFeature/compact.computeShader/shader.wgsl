// Lists the living particles in the order of their slots, by a prefix sum. Appending with an atomic would give another
// order on every run, and blending in another order rounds differently.

import super::super::particle::{GROUP, Particle};

var<workgroup> in_earlier_groups: atomic<u32>;
// A bit for each thread whose particle lives.
var<workgroup> ballot: array<atomic<u32>, GROUP / 32u>;

@compute @workgroup_size(GROUP)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let lives = id.x < material.count && particles[id.x].age < 1.0;
    let bit = 1u << (thread % 32u);
    atomicOr(&ballot[thread / 32u], select(0u, bit, lives));
    for (var group = thread; group < id.x / GROUP; group += GROUP) {
        atomicAdd(&in_earlier_groups, totals[group]);
    }
    workgroupBarrier();

    var place = atomicLoad(&in_earlier_groups) + countOneBits(atomicLoad(&ballot[thread / 32u]) & (bit - 1u));
    for (var word = 0u; word < thread / 32u; word++) {
        place += countOneBits(atomicLoad(&ballot[word]));
    }
    if lives {
        living[place] = id.x;
    }
    if id.x == material.count - 1u {
        instances[0] = place + u32(lives);
    }
}
