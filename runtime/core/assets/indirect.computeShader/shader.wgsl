// Turns the counts that an author's shader wrote into arguments that are safe to hand to the device.
@compute @workgroup_size(1)
fn main() {
    if material.indices > 0u {
        checked[0] = material.indices;
        checked[1] = asked[material.first];
        checked[2] = 0u;
        checked[3] = 0u;
        checked[4] = 0u;
        return;
    }
    for (var axis = 0u; axis < 3u; axis++) {
        let groups = min(asked[material.first + axis], material.most_groups[axis]);
        checked[axis] = groups;
        counted[axis] = material.label[axis];
        counted[3u + axis] = groups;
    }
}
