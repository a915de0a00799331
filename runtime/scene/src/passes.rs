//! The host's own passes. Each runs just before the features' passes of its phase.

use framewright::{
    assets::{Assets, ShaderId},
    pass::{GeometryGroup, Pass, SurfaceProgram, View},
    project::Project,
    schema::{Blend, Channel, Diagnostic, Phase, TextureId},
    shader::GBUFFER,
};

use crate::{Preview, file::Tonemap};

/// Keeps the host's shaders apart from a project's, which would otherwise hide any of the same name.
const FOLDER: &str = "@host";

/// The surface shader of points and lines that have emission and no normals.
pub const GLOWING: &str = "@host/glowing";

macro_rules! shaders {
    ($($name:literal),+) => {
        [$((
            $name,
            include_str!(concat!("../assets/", $name, ".shader/shader.wgsl")),
            include_str!(concat!("../assets/", $name, ".shader/properties.yaml")),
        )),+]
    };
}

/// Each one's name, code and properties.
const SHADERS: [(&str, &str, &str); 4] = shaders!("sky_motion", "lighting", "sky", "tonemap");

pub fn insert_shaders(project: &mut Project) {
    let mut insert = |name: &str, code: &str, properties: &str| {
        project.insert_builtin(&format!("{FOLDER}/{name}.shader/shader.wgsl"), code);
        project.insert_builtin(&format!("{FOLDER}/{name}.shader/properties.yaml"), properties);
    };
    SHADERS.into_iter().chain(shaders!("glowing")).for_each(|(name, code, properties)| insert(name, code, properties));
    // One for each preview, since a software driver runs every case of a switch on a uniform.
    let [(_, code, properties)] = shaders!("preview");
    for preview in Preview::ALL {
        insert(&preview.shader(), &format!("{code}const MODE = {}u;", preview as u32), properties);
    }
}

pub fn load_shader(assets: &mut Assets, name: &str) -> Result<ShaderId, Diagnostic> {
    assets.load_shader(&format!("{FOLDER}/{name}"))
}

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
    let identities = SHADERS.map(|(name, ..)| format!("{FOLDER}/{name}"));
    assets.compile_shaders(&identities.each_ref().map(String::as_str));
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
