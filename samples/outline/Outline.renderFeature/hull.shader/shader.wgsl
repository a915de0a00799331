// Every distance is in pixels, so the result is the same for a model of any scale at any distance.

fn vertex_clip(v: VertexData) -> vec4f {
    let world = (v.model * vec4f(v.position, 1.0)).xyz;
    let reach = material.pull * 2.0 / (abs(camera.proj[1].y) * camera.size.y);
    let perspective = (camera.position - world) * min(reach, 0.5);
    let pulled = world + select(perspective, camera.inv_view[2].xyz * reach, camera.orthographic != 0u);
    let clip = v.view_proj * vec4f(pulled, 1.0);

    let along = v.view_proj * vec4f(world_normal(v), 0.0);
    let outwards = (along.xy * clip.w - clip.xy * along.w) * camera.size;
    let pixels = material.shift + outwards * (material.inflate / max(length(outwards), 1e-20));
    return vec4f(clip.xy + pixels * 2.0 / camera.size * clip.w, clip.zw);
}

// Not of unit length. Dividing by each axis's scale twice undoes the matrix's stretch and then opposes it.
fn world_normal(v: VertexData) -> vec3f {
    let axes = mat3x3f(v.model[0].xyz, v.model[1].xyz, v.model[2].xyz);
    let squared = vec3f(dot(axes[0], axes[0]), dot(axes[1], axes[1]), dot(axes[2], axes[2]));
    return axes * (v.normal / max(squared, vec3f(1e-20)));
}

fn fragment(in: FragmentData) -> vec4f {
    return material.color;
}
