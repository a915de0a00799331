//! The host's own passes. Each runs just before the features' passes of its phase.

use framewright::{
    assets::Assets,
    pass::{GeometryGroup, Pass, SurfaceProgram, View},
    schema::{Blend, Channel, Diagnostic, Phase, TextureId},
    shader::GBUFFER,
};

use crate::{
    file::Tonemap,
    shaders::{compile_ahead, load_shader},
};

/// Draws the first of the renderer's extra views into `map`, once for all cameras.
pub fn shadow(map: View) -> Pass {
    Pass::geometry(Phase::BeforeScene, GeometryGroup::Opaque)
        .name("shadow")
        .program(SurfaceProgram::Depth)
        .depth(map)
        .view(0)
        .once()
}

/// What each camera draws.
pub fn per_camera(assets: &mut Assets, sky: TextureId, sky_turn: f32, curve: Tonemap) -> Result<Vec<Pass>, Diagnostic> {
    compile_ahead(assets);
    let mut fragment = |name: &str, phase, output: Channel| {
        let shader = load_shader(assets, name)?;
        Ok::<_, Diagnostic>(Pass::fragment(phase, shader).output(output, Blend::Replace))
    };
    let gbuffer =
        Pass::geometry(Phase::AfterGBuffer, GeometryGroup::Opaque).name("gbuffer").program(SurfaceProgram::GBuffer);
    Ok(vec![
        GBUFFER.into_iter().fold(gbuffer, |pass, channel| pass.output(channel, Blend::Replace)),
        fragment("sky_motion", Phase::AfterGBuffer, Channel::Motion)?.input("depth", Channel::Depth),
        fragment("lighting", Phase::AfterOpaque, Channel::Shaded)?
            .input("depth", Channel::Depth)
            .input("normal", Channel::Normal)
            .input("packed_material", Channel::Material)
            .input("emissive", Channel::Emissive)
            .input("occlusion", Channel::Occlusion),
        fragment("sky", Phase::AfterLighting, Channel::Shaded)?
            .input("depth", Channel::Depth)
            .input("entity", Channel::Entity)
            .input("panorama", sky)
            .property("turn", sky_turn),
        Pass::geometry(Phase::AfterTransparent, GeometryGroup::Transparent)
            .name("transparent")
            .output(Channel::Shaded, Blend::Replace)
            .back_to_front(),
        fragment("tonemap", Phase::AfterTonemap, Channel::Display)?
            .input("shaded", Channel::Shaded)
            .property("curve", curve as u32),
    ])
}

/// Has tone mapping, which is the last of [`per_camera`], stretch what was drawn over the display.
pub fn scale_up(passes: &mut Vec<Pass>) {
    let tonemap = passes.pop();
    passes.extend(tonemap.map(|pass| pass.constant("SCALES", true)));
}
