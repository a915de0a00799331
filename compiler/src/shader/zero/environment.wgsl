// The light from `direction`, as blurred as a surface of this roughness reflects it.
fn sample_environment(cube: texture_cube<f32>, cube_sampler: sampler, direction: vec3f, roughness: f32) -> vec3f {
    let mip = saturate(roughness) * f32(textureNumLevels(cube) - 1u);
    return textureSampleLevel(cube, cube_sampler, direction, mip).rgb;
}
