//! Files, shaders and materials.

use std::ffi::{c_char, c_void};

use framewright::{
    assets::{MaterialDesc, MaterialId},
    schema::{MaterialFile, TextureId, Value},
};

use crate::{boundary::*, json, vulkan_names::*, *};

/// A material of one renderer.
pub type FwMaterial = u32;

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

/// Passes the value that a material's shader reads under `name` to `write`, as JSON with no terminating zero. It is
/// `null` if the shader declares no such property.
///
/// Ownership: nothing is kept.
/// Threading: one thread at a time. `write` runs on this one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_material_get_property(
    renderer: *mut FwRenderer,
    material: FwMaterial,
    name: *const c_char,
    write: FwWriteFn,
    user: *mut c_void,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |host| {
            let id = MaterialId(index(material, "material")?);
            let value = host.renderer.runtime.assets.get_property(id, text(name, "name")?).unwrap_or_default();
            deliver(write, user, json::value(&value).to_string().as_bytes())
        })
    }
}

/// Saves a texture that was loaded from a file into the mat.yaml of a material asset, and leaves the rest of it as typed.
///
/// Ownership: nothing is kept.
/// Threading: one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_material_save_texture(
    renderer: *mut FwRenderer,
    material: FwMaterial,
    slot: *const c_char,
    texture: FwTexture,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |host| {
            let (material, texture) = (MaterialId(index(material, "material")?), TextureId(index(texture, "texture")?));
            Ok(host.renderer.runtime.assets.save_texture(material, text(slot, "slot")?, texture)?)
        })
    }
}

/// Compiles shaders in parallel, ahead of their use. Nothing is reported until each is used.
///
/// Ownership: nothing of `identities` is kept.
/// Threading: one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_compile_shaders(
    renderer: *mut FwRenderer,
    identities: *const *const c_char,
    count: usize,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |host| {
            let names = array(identities, count, "identities")?.iter().map(|&name| text(name, "identities"));
            host.renderer.runtime.assets.compile_shaders(&names.collect::<Outcome<Vec<_>>>()?);
            Ok(())
        })
    }
}
