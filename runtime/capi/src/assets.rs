//! Files, features, materials and textures.

use std::ffi::{c_char, c_void};

use framewright::{
    assets::{Assets, ImageKind, MaterialDesc, MaterialId, TextureData},
    feature::{FeatureHandle, FeatureRef},
    schema::{MaterialFile, TextureId, Value, yaml},
};

use crate::{boundary::*, vulkan_names::*, *};

/// A feature of one renderer.
pub type FwFeature = u32;
/// A material of one renderer.
pub type FwMaterial = u32;
/// A texture of one renderer.
pub type FwTexture = u32;

/// A flat texture or a cube, from texels in memory.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwTextureDesc {
    /// `sizeof(FwTextureDesc)`.
    pub size: usize,
    /// For messages and debuggers.
    pub name: *const c_char,
    /// Of each texel.
    pub format: VkFormat,
    /// Of mip 0.
    pub width: u32,
    /// Of mip 0.
    pub height: u32,
    /// Set for six faces, in Vulkan's order.
    pub cube: VkBool32,
    /// How many mips `texels` holds. With 0 it holds one, and the rest are made from it.
    pub mips: u32,
    /// Mip after mip, each with all its faces, packed tightly.
    pub texels: *const c_void,
    /// Their size.
    pub texel_bytes: usize,
}

versioned!(FwTextureDesc);

/// Adds or replaces a file of the project, which hides any on disk, and reloads what depends on it.
///
/// Ownership: the bytes are copied.
/// Threading: one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_insert_file(
    renderer: *mut FwRenderer,
    path: *const c_char,
    bytes: *const c_void,
    count: usize,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |host| {
            let (path, runtime) = (text(path, "path")?, &mut host.renderer.runtime);
            runtime.assets.project.insert(path, array(bytes.cast::<u8>(), count, "bytes")?);
            runtime.reload(&[path.into()]);
            Ok(())
        })
    }
}

/// Reloads what depends on a file or folder, for a host that watches files itself.
///
/// Ownership: nothing is kept.
/// Threading: one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_reload_path(renderer: *mut FwRenderer, path: *const c_char) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |host| {
            host.renderer.runtime.reload(&[text(path, "path")?.into()]);
            Ok(())
        })
    }
}

/// Reloads whatever was saved since the last call. It never waits. `reloaded` may be null.
///
/// The first call starts watching, which takes one more thread. A renderer that may start none refuses it.
///
/// Ownership: nothing is kept.
/// Threading: one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_hot_reload(renderer: *mut FwRenderer, reloaded: *mut VkBool32) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |Host { renderer, watcher, .. }| {
            if renderer.runtime.assets.limits.threads == Some(0) {
                return Err(invalid("watching files takes a thread; watch them yourself, and call `fw_reload_path`"));
            }
            let changes = watcher.changes(&renderer.runtime.assets.project)?;
            let any = renderer.runtime.reload(&changes);
            if !reloaded.is_null() {
                reloaded.write(any.into());
            }
            Ok(())
        })
    }
}

unsafe fn read_settings(assets: &Assets, settings: *const c_char) -> Outcome<yaml::Entries<Value>> {
    // SAFETY: the caller's pointer is null or to a terminated string.
    let text = unsafe { optional_text(settings, "settings") }?;
    Ok(yaml::read("settings", text.unwrap_or_default(), &assets.limits)?)
}

fn pairs(settings: &yaml::Entries<Value>) -> Vec<(&str, Value)> {
    settings.iter().map(|(name, value)| (name.as_str(), value.clone())).collect()
}

/// Brings a feature up, or adopts it if it is live. `name` is its folder from the project's root, without
/// ".renderFeature". `settings` is a YAML or JSON map such as "{ width: 3 }". It and `feature` may be null.
///
/// Ownership: the renderer's, until `fw_feature_destroy`.
/// Threading: one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_feature_create(
    renderer: *mut FwRenderer,
    name: *const c_char,
    settings: *const c_char,
    feature: *mut FwFeature,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |host| {
            let runtime = &mut host.renderer.runtime;
            let (name, settings) = (text(name, "name")?, read_settings(&runtime.assets, settings)?);
            let handle = runtime.create_feature(&FeatureRef::Name(name.into()), &pairs(&settings))?;
            if !feature.is_null() {
                feature.write(handle.0 + 1);
            }
            Ok(())
        })
    }
}

/// Changes the settings that a YAML or JSON map names: all of them or, on an error, none.
///
/// Ownership: nothing is kept.
/// Threading: one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_feature_configure(
    renderer: *mut FwRenderer,
    feature: FwFeature,
    settings: *const c_char,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |host| {
            let runtime = &mut host.renderer.runtime;
            let settings = read_settings(&runtime.assets, settings)?;
            Ok(runtime.configure(FeatureHandle(index(feature, "feature")?), &pairs(&settings))?)
        })
    }
}

/// Takes a feature down. Its `teardown` runs in the next frame.
///
/// Ownership: frees all that the feature made.
/// Threading: one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_feature_destroy(renderer: *mut FwRenderer, feature: FwFeature) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |host| {
            host.renderer.runtime.destroy_feature(FeatureHandle(index(feature, "feature")?));
            Ok(())
        })
    }
}

/// Finds the material with this key, or loads the asset with this identity.
///
/// Ownership: the renderer's.
/// Threading: one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_material_load(
    renderer: *mut FwRenderer,
    name: *const c_char,
    material: *mut FwMaterial,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |host| {
            output(material, "material")?.write(host.renderer.runtime.assets.load_material(text(name, "name")?)?.0 + 1);
            Ok(())
        })
    }
}

/// Creates a material from the text of a mat.yaml, or replaces the one with this key.
///
/// Ownership: the renderer's, until `fw_material_destroy`.
/// Threading: one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_material_create(
    renderer: *mut FwRenderer,
    key: *const c_char,
    yaml: *const c_char,
    material: *mut FwMaterial,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |host| {
            let (material, key, assets) =
                (output(material, "material")?, text(key, "key")?, &mut host.renderer.runtime.assets);
            let file = MaterialFile::parse(key, text(yaml, "yaml")?, &assets.limits)?;
            let desc = MaterialDesc {
                shader: file.shader.value.clone(),
                constants: file.variant(),
                render: file.render,
                properties: file.values().map(|(name, value)| (name.value.clone(), value.clone())).collect(),
                textures: file.textures.iter().map(|(slot, path)| (slot.value.clone(), path.as_str().into())).collect(),
            };
            material.write(assets.create_material(key, desc)?.0 + 1);
            Ok(())
        })
    }
}

/// Sets a property to one number, or to a list of them. If nothing reads it, a warning is reported.
///
/// Ownership: the numbers are copied.
/// Threading: one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_material_set_property(
    renderer: *mut FwRenderer,
    material: FwMaterial,
    name: *const c_char,
    numbers: *const f32,
    count: usize,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |host| {
            let value = match array(numbers, count, "numbers")? {
                &[number] => Value::from(number),
                list => list.to_vec().into(),
            };
            let id = MaterialId(index(material, "material")?);
            host.renderer.runtime.assets.set_property(id, text(name, "name")?, value)?;
            Ok(())
        })
    }
}

/// Binds a texture, or with 0 unbinds it. If the shader has no such slot, a warning is reported.
///
/// Ownership: a texture from a file stays while it is bound. Any other reads white once it is released.
/// Threading: one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_material_set_texture(
    renderer: *mut FwRenderer,
    material: FwMaterial,
    slot: *const c_char,
    texture: FwTexture,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |host| {
            let value = texture.checked_sub(1).map_or(Value::Nil, |index| TextureId(index).into());
            let id = MaterialId(index(material, "material")?);
            host.renderer.runtime.assets.set_texture(id, text(slot, "slot")?, value)?;
            Ok(())
        })
    }
}

/// Destroys a material. An asset goes back to what its file says.
///
/// Ownership: frees it.
/// Threading: one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_material_destroy(renderer: *mut FwRenderer, material: FwMaterial) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |host| {
            host.renderer.runtime.assets.destroy_material(MaterialId(index(material, "material")?));
            Ok(())
        })
    }
}

/// Loads a PNG, JPEG, HDR or EXR file of the project.
///
/// Ownership: the renderer's, until `fw_texture_release`.
/// Threading: one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_texture_load(
    renderer: *mut FwRenderer,
    path: *const c_char,
    texture: *mut FwTexture,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |host| {
            let assets = &mut host.renderer.runtime.assets;
            output(texture, "texture")?.write(assets.load_texture(text(path, "path")?, None)?.0 + 1);
            Ok(())
        })
    }
}

/// Makes a texture from texels. They are uploaded in the first frame that uses it.
///
/// Ownership: the texels are copied. It is the renderer's, until `fw_texture_release`.
/// Threading: one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_texture_create(
    renderer: *mut FwRenderer,
    desc: *const FwTextureDesc,
    texture: *mut FwTexture,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |host| {
            let (desc, texture) = (read(desc)?, output(texture, "texture")?);
            let (kind, layers) = if desc.cube != 0 { (ImageKind::Cube, 6) } else { (ImageKind::D2, 1) };
            let data = TextureData {
                format: format(desc.format)?,
                size: [desc.width, desc.height, layers],
                kind,
                mips: desc.mips.max(1),
                pixels: array(desc.texels.cast::<u8>(), desc.texel_bytes, "texels")?.to_vec(),
                sampler: None,
            };
            let data = if desc.mips == 0 { data.with_mips() } else { data };
            texture.write(host.renderer.runtime.assets.add_texture(text(desc.name, "name")?, data)?.0 + 1);
            Ok(())
        })
    }
}

/// Undoes one `fw_texture_load` or `fw_texture_create`.
///
/// Ownership: frees it once no frame in flight uses it.
/// Threading: one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_texture_release(renderer: *mut FwRenderer, texture: FwTexture) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |host| {
            host.renderer.runtime.assets.release_texture(TextureId(index(texture, "texture")?));
            Ok(())
        })
    }
}
