import zero::lights::shade;
import zero::view::{direction_to_eye, linear_depth, project};

// The length of a ray's way through the glass.
fn passage(inside: vec3f, normal: vec3f) -> f32 {
    let cosine = max(-dot(inside, normal), 0.05);
    return material.thickness * mix(1.0 / cosine, cosine, material.roundness);
}

// What is seen along a ray that enters here, bends at both sides, and goes on to the backdrop.
fn seen_through(in: FragmentData, ray: vec3f, ior: f32) -> vec3f {
    let inside = refract(ray, in.normal, 1.0 / ior);
    let far_side = normalize(mix(in.normal, -reflect(in.normal, inside), material.roundness));
    let outside = refract(inside, far_side, ior);
    let end = project(in.world_position + inside * passage(inside, in.normal) + outside * material.backdrop).xy;
    let straight = in.position.xy / camera.size;
    let bent = saturate(mix(straight, end, material.strength));
    // What stands in front of the glass cannot be seen through it.
    let is_in_front = linear_depth(textureLoad(depth, vec2i(bent * camera.size), 0)) < linear_depth(in.position.z);
    return textureSampleLevel(behind, behind_sampler, select(bent, straight, is_in_front), 0.0).rgb;
}

fn fragment(in: FragmentData) -> vec4f {
    let ray = -direction_to_eye(in.world_position);
    var polish = default_surface(in);
    polish.base_color = vec4f(0.0, 0.0, 0.0, 1.0);
    polish.roughness = 0.12;
    let reflected = shade(polish, in.world_position);

    let turned = 1.0 - saturate(-dot(ray, in.normal));
    let way = passage(refract(ray, in.normal, 1.0 / material.ior), in.normal);
    let passed = pow(max(material.tint.rgb, vec3f(1e-4)), vec3f(way)) * (0.96 - 0.96 * pow(turned, 5.0));
    if material.strength <= 0.0 {
        return vec4f(reflected, 1.0 - dot(passed, vec3f(1.0 / 3.0)));
    }
    let spread = material.dispersion * 0.5;
    let red = seen_through(in, ray, max(material.ior - spread, 1.0)).r;
    let blue = seen_through(in, ray, material.ior + spread).b;
    return vec4f(reflected + vec3f(red, seen_through(in, ray, material.ior).g, blue) * passed, 1.0);
}
