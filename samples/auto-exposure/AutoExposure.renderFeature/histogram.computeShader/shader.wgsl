import super::super::bins::{BINS, bin_of};

var<workgroup> counts: array<atomic<u32>, BINS>;

// Each group counts its own tile first, so few threads meet at one counter. Sums of integers come out the same in any
// order.
@compute @workgroup_size(16, 8)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    if all(id.xy < textureDimensions(shaded)) {
        let luminance = dot(textureLoad(shaded, id.xy, 0).rgb, vec3f(0.2126, 0.7152, 0.0722));
        let bin = clamp(bin_of(log2(max(luminance, 1e-9))), 0.0, f32(BINS - 1u));
        // The middle of the picture counts four times as much as the corners.
        let off_centre = length((vec2f(id.xy) + 0.5) / camera.size - 0.5);
        atomicAdd(&counts[u32(bin)], u32(max(4.9 - off_centre * 6.0, 1.0)));
    }
    workgroupBarrier();
    let count = atomicLoad(&counts[thread]);
    if count > 0u {
        atomicAdd(&histogram[thread], count);
    }
}
