import zero::view::direction_to_eye;

fn fragment(in: FragmentData) -> vec4f {
    // The entity's other faces keep their own material.
    if dot(in.normal, material.plane.xyz) < 0.99 {
        discard;
    }
    let turned = 1.0 - saturate(dot(material.plane.xyz, direction_to_eye(in.world_position)));
    let fresnel = mix(material.reflectance, 1.0, turned * turned * turned * turned * turned);
    // A reflected view lines up with the screen, so the reflection is right under this pixel.
    let reflected = textureSampleLevel(picture, picture_sampler, in.position.xy / camera.size, 0.0).rgb;
    return vec4f(reflected * material.tint.rgb, saturate(fresnel) * material.strength);
}
