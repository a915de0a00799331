//! The host's own WGSL passes, such as the built-in host draws its frame with.

use std::{collections::HashMap, ffi::c_char};

use framewright::{
    SunShadow,
    assets::Assets,
    glam::Mat4,
    pass::{GeometryGroup, Pass, PassKind, PassQueue, SurfaceProgram, TargetDesc, View},
    schema::{
        Blend, Channel, Format, Keyword, Phase, RenderState, Value, unknown_name,
        yaml::{self, Entries},
    },
    shader,
};
use serde::Deserialize;

use crate::{boundary::*, vulkan_names::*, *};

/// The shadow that lit surfaces receive from one directional light.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwShadow {
    /// `sizeof(FwShadow)`.
    pub size: usize,
    /// An index into the lights.
    pub light: u32,
    /// World to the light's view space. A shader pass with `fromLight: true` draws with it.
    pub view: [f32; 16],
    /// An orthographic projection, whose depth runs as the cameras' does.
    pub proj: [f32; 16],
    /// As in `FwCamera`.
    pub y_up: VkBool32,
    /// The name of a depth target of `fw_set_shader_passes`.
    pub map: *const c_char,
}

versioned!(FwShadow);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    #[serde(default)]
    targets: Entries<Target>,
    #[serde(default)]
    passes: Vec<Declared>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Target {
    format: Format,
    scale: Option<f64>,
    /// A target of fixed size is one for the whole frame.
    size: Option<[u32; 2]>,
    clear: Option<[f64; 4]>,
    #[serde(default)]
    shared: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Declared {
    kind: PassKind,
    phase: Phase,
    name: Option<String>,
    order: Option<f64>,
    shader: Option<String>,
    material: Option<String>,
    #[serde(default)]
    properties: Entries<Value>,
    #[serde(default)]
    inputs: Entries<String>,
    #[serde(default)]
    outputs: Vec<Output>,
    depth: Option<String>,
    render: Option<RenderState>,
    geometry: Option<GeometryGroup>,
    program: Option<Program>,
    #[serde(default)]
    from_light: bool,
    #[serde(default)]
    once: bool,
    queue: Option<PassQueue>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Output {
    target: String,
    #[serde(default)]
    blend: Blend,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(remote = "SurfaceProgram", rename_all = "lowercase")]
enum ProgramName {
    Forward,
    GBuffer,
    Depth,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(transparent)]
struct Program(#[serde(with = "ProgramName")] SurfaceProgram);

fn find(targets: &HashMap<String, View>, name: &str) -> Outcome<View> {
    let found = Channel::from_name(name).map(View::from).or((name == "@frame.lights").then_some(View::LIGHTS));
    found.or_else(|| targets.get(name).copied()).ok_or_else(|| {
        let known = Channel::ALL.iter().map(|channel| channel.name()).chain(targets.keys().map(String::as_str));
        invalid(unknown_name("target", name, known))
    })
}

/// Applies a setter of [`Pass`] to each value that was given.
fn apply<T>(pass: Pass, values: impl IntoIterator<Item = T>, set: impl FnMut(Pass, T) -> Pass) -> Pass {
    values.into_iter().fold(pass, set)
}

impl Declared {
    fn build(self, assets: &mut Assets, targets: &HashMap<String, View>) -> Outcome<Pass> {
        let shader = self.shader.map(|name| assets.load_shader(&name)).transpose()?;
        let material = self.material.map(|name| assets.load_material(&name)).transpose()?;
        let any_shader = shader.or_else(|| Some(assets.material(material?)?.shader()));
        let mut pass = match (self.kind, any_shader, self.geometry) {
            _ if shader.is_some() && material.is_some() => {
                return Err(invalid("a pass takes a `shader` or a `material`, and not both"));
            }
            (PassKind::Fragment, Some(shader), None) => Pass::fragment(self.phase, shader),
            (PassKind::Compute, Some(shader), None) => Pass::compute(self.phase, shader),
            (PassKind::Geometry, _, Some(group)) => apply(Pass::geometry(self.phase, group), shader, Pass::shader),
            _ => return Err(invalid("a geometry pass needs `geometry`; any other needs a shader and no `geometry`")),
        };
        pass = apply(pass, material, Pass::material);
        pass = apply(pass, self.name, Pass::name);
        pass = apply(pass, self.order, Pass::order);
        pass = apply(pass, self.queue, Pass::queue);
        pass = apply(pass, self.render, Pass::render);
        pass = apply(pass, self.program.map(|program| program.0), Pass::program);
        pass = apply(pass, self.from_light.then_some(0), Pass::view);
        pass = apply(pass, self.depth.map(|name| find(targets, &name)).transpose()?, Pass::depth);
        pass = apply(pass, self.properties.iter(), |pass, (name, value)| pass.property(name.as_str(), value.clone()));
        for (slot, name) in self.inputs.iter() {
            pass = pass.input(slot.as_str(), find(targets, name)?);
        }
        for Output { target, blend } in self.outputs {
            pass = pass.output(find(targets, &target)?, blend);
        }
        Ok(if self.once { pass.once() } else { pass })
    }
}

/// Replaces the host's own WGSL passes, and the targets that they use, with those of a YAML or JSON document. Each
/// runs just ahead of the features' passes of its phase. docs/embedding.md lists the keys.
///
/// Ownership: nothing of `yaml` is kept.
/// Threading: one thread at a time, between frames.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_set_shader_passes(renderer: *mut FwRenderer, yaml: *const c_char) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        between_frames(renderer, |host| {
            let renderer = &mut host.renderer;
            let document: Document = yaml::read("passes", text(yaml, "yaml")?, &renderer.runtime.assets.limits)?;
            let mut targets = HashMap::new();
            for (name, Target { format, scale, size, clear, shared }) in document.targets.0 {
                let desc =
                    TargetDesc { format, scale, size, clear, shared, per_camera: size.is_none(), ..Default::default() };
                targets.insert(name.value.clone(), renderer.declare(&name, desc)?);
            }
            let passes = document.passes.into_iter().map(|pass| pass.build(&mut renderer.runtime.assets, &targets));
            (host.shader_passes, host.targets) = (passes.collect::<Outcome<_>>()?, targets);
            Ok(())
        })
    }
}

/// Sets the shadow, or with null removes it. Call it again after `fw_set_shader_passes` changes its map.
///
/// Ownership: it is copied.
/// Threading: one thread at a time, between frames.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_set_shadow(renderer: *mut FwRenderer, shadow: *const FwShadow) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        between_frames(renderer, |host| {
            let sun = |given: FwShadow| -> Outcome<_> {
                let proj = oriented(Mat4::from_cols_array(&given.proj), given.y_up != 0);
                let view = shader::View { view: Mat4::from_cols_array(&given.view), proj };
                Ok(SunShadow { light: given.light, view, map: find(&host.targets, text(given.map, "map")?)? })
            };
            let scene = &mut host.renderer.scene;
            scene.shadow = (!shadow.is_null()).then(|| sun(read(shadow)?)).transpose()?;
            scene.views = scene.shadow.iter().map(|sun| sun.view).collect();
            Ok(())
        })
    }
}
