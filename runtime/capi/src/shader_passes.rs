//! The host's own WGSL passes, such as the built-in host draws its frame with.

use std::{collections::HashMap, ffi::c_char};

use framewright::{
    SunShadow,
    glam::Mat4,
    pass::{HostPasses, View},
    schema::{Channel, Keyword, TextureId, unknown_name},
    shader,
};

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

fn find(targets: &HashMap<String, View>, name: &str) -> Outcome<View> {
    let found = Channel::from_name(name).map(View::from).or((name == "@frame.lights").then_some(View::LIGHTS));
    found.or_else(|| targets.get(name).copied()).ok_or_else(|| {
        let known = Channel::ALL.iter().map(|channel| channel.name()).chain(targets.keys().map(String::as_str));
        invalid(unknown_name("target", name, known))
    })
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
            let HostPasses { passes, targets } = host.renderer.read_passes(text(yaml, "yaml")?)?;
            (host.shader_passes, host.targets) = (passes, targets);
            Ok(())
        })
    }
}

/// Lets shader passes name a resource of the host's own passes. Call it ahead of `fw_set_shader_passes`. In each frame,
/// declare the resource with the same name and shape, ahead of the phase of those passes.
///
/// Ownership: `desc` is copied.
/// Threading: one thread at a time, between frames.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_name_resource(renderer: *mut FwRenderer, desc: *const FwResourceDesc) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        between_frames(renderer, |host| {
            let desc = read(desc)?;
            let (name, named) = (text(desc.name, "name")?, &mut host.named_resources);
            let id = named.get(name).map_or(named.len() as u32, |&(id, _)| id);
            let view = View::host(id, describe_resource(&desc)?);
            named.insert(name.into(), (id, view));
            host.renderer.name_view(name, view);
            Ok(())
        })
    }
}

/// Lets shader passes name a texture. Call it ahead of `fw_set_shader_passes`.
///
/// Ownership: `name` is copied. The texture reads white once it is released.
/// Threading: one thread at a time, between frames.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_name_texture(
    renderer: *mut FwRenderer,
    name: *const c_char,
    texture: FwTexture,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        between_frames(renderer, |host| {
            let found = host.renderer.runtime.assets.texture(TextureId(index(texture, "texture")?)).map(View::from);
            let view = found.ok_or_else(|| invalid(format!("there is no texture {texture}")))?;
            host.renderer.name_view(text(name, "name")?, view);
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
