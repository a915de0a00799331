//! Model files that features name as their `mesh`, and that the host reads.

use std::{
    ffi::{c_char, c_void},
    path::PathBuf,
};

use framewright::{MeshId, Renderer};

use crate::{boundary::*, meshes::mesh_data, *};

/// A model while the host reads it.
pub struct FwModel<'a> {
    renderer: &'a mut Renderer,
    files: &'a mut Vec<PathBuf>,
    mesh: Option<MeshId>,
}

/// Reads the model file at `path`, calls `fw_model_set_mesh`, and returns null. Otherwise it returns what is wrong with
/// the file, which is copied at once.
pub type FwModelFn =
    Option<unsafe extern "C" fn(user: *mut c_void, path: *const c_char, model: *mut FwModel<'_>) -> *const c_char>;

/// Lets passes name a model file as their `mesh`. `load` reads it when one first does, and again after a reload.
///
/// Ownership: `user` must outlive the renderer.
/// Threading: one thread at a time. `load` runs inside `fw_begin_frame`, on its thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_set_model_loader(
    renderer: *mut FwRenderer,
    load: FwModelFn,
    user: *mut c_void,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |host| {
            let (load, user) = (required(load, "load")?, User(user));
            host.renderer.set_model_loader(Box::new(move |renderer, path, files| {
                let (path, mut model) = (c_text(&path.to_string_lossy()), FwModel { renderer, files, mesh: None });
                let why = optional_text(load(user.get(), path.as_ptr(), &mut model), "the loader's message");
                let Some(why) = why.unwrap_or(Some("the host's loader failed")) else {
                    return model.mesh.ok_or_else(|| "the host's loader gave no mesh".to_owned());
                };
                model.mesh.into_iter().for_each(|mesh| model.renderer.remove_mesh(mesh));
                Err(why.to_owned())
            }));
            Ok(())
        })
    }
}

/// Gives a model its one mesh. For a pass to draw it more than once, it needs indices and every attribute.
///
/// Ownership: the data is copied.
/// Threading: only inside the loader's callback, on its thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_model_set_mesh(model: *mut FwModel<'_>, data: *const FwMeshData) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        guard(|| {
            let FwModel { renderer, mesh, .. } = required(model.as_mut(), "model")?;
            let made = renderer.add_mesh(&mesh_data(&read(data)?)?)?;
            mesh.replace(made).into_iter().for_each(|earlier| renderer.remove_mesh(earlier));
            Ok(())
        })
    }
}

/// Names another file that a model was read from, or that was looked for, so that a change to it reloads the model.
///
/// Ownership: `path` is copied.
/// Threading: only inside the loader's callback, on its thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_model_add_file(model: *mut FwModel<'_>, path: *const c_char) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        guard(|| {
            required(model.as_mut(), "model")?.files.push(text(path, "path")?.into());
            Ok(())
        })
    }
}
