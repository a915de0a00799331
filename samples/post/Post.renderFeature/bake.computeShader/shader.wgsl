// The whole grade, worked out once for each entry of the table. The table is indexed by the square root of a colour
// and holds one, which spends its entries where the eye needs them.

const LUMA = vec3f(0.2126, 0.7152, 0.0722);

// An S-curve that leaves black, white and middle grey where they are.
fn add_contrast(root: vec3f) -> vec3f {
    const PIVOT = sqrt(0.18);
    let toe = PIVOT * pow(max(root / PIVOT, vec3f(1e-6)), vec3f(material.contrast));
    let shoulder = 1.0 - (1.0 - PIVOT) * pow(max((1.0 - root) / (1.0 - PIVOT), vec3f(1e-6)), vec3f(material.contrast));
    return select(shoulder, toe, root < vec3f(PIVOT));
}

@compute @workgroup_size(4, 4, 4)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let root = add_contrast(vec3f(id) / vec3f(textureDimensions(table) - 1u));
    let tint = mix(material.shadows.rgb, material.highlights.rgb, smoothstep(0.1, 0.7, dot(root, LUMA)));
    let toned = root * root * tint / max(dot(tint, LUMA), 1e-4);
    let vivid = saturate(mix(vec3f(dot(toned, LUMA)), toned, material.saturation));
    textureStore(table, id, vec4f(sqrt(mix(material.lift.rgb, vec3f(1.0), vivid)), 1.0));
}
