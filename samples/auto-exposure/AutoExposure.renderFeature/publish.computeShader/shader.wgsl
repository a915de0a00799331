@compute @workgroup_size(1)
fn main() {
    reading[0] = textureLoad(exposure, vec2i(), 0);
}
