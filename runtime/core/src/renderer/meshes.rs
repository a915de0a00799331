//! How a host gives the renderer its meshes.
#![allow(unsafe_code, reason = "takes raw Vulkan handles")]

use framewright_compiler::graph::Aabb;

use super::{ModelLoader, Renderer, progress::Stage};
use crate::{
    Error,
    assets::Assets,
    gpu::{HostMesh, MeshData, MeshId},
    pass::BuiltinMesh,
};

impl Renderer {
    /// Copies a mesh to the device.
    pub fn add_mesh(&mut self, data: &MeshData<'_>) -> Result<MeshId, Error> {
        self.between_frames()?;
        let (meshes, resources) = self.store.meshes_and_resources();
        let mesh = meshes.upload(data, None, resources)?;
        Ok(meshes.insert(mesh))
    }

    /// Replaces a mesh's data from the next frame on. It is safe to do every frame.
    pub fn update_mesh(&mut self, id: MeshId, data: &MeshData<'_>) -> Result<(), Error> {
        self.between_frames()?;
        let (meshes, mut resources) = self.store.meshes_and_resources();
        let mesh = meshes.upload(data, meshes.editable(id)?.owned, resources.as_deref_mut())?;
        meshes.replace(id, Some(mesh), resources);
        Ok(())
    }

    /// Registers a mesh that stays in the host's buffers.
    ///
    /// # Safety
    ///
    /// The buffers are on the renderer's device and hold every vertex that is drawn. They stay alive until every frame
    /// that was begun with the mesh has finished. The host's writes to them are visible to vertex input by the time
    /// that a phase draws them.
    pub unsafe fn import_mesh(&mut self, mesh: &HostMesh) -> Result<MeshId, Error> {
        let (meshes, resources) = self.store.meshes_and_resources();
        let mesh = meshes.borrow(mesh, resources.map(|resources| resources.device()))?;
        Ok(meshes.insert(mesh))
    }

    /// Points a mesh at other buffers from the next frame on, as when skinning swaps its two outputs.
    ///
    /// # Safety
    ///
    /// As for [`Renderer::import_mesh`].
    pub unsafe fn reimport_mesh(&mut self, id: MeshId, mesh: &HostMesh) -> Result<(), Error> {
        self.between_frames()?;
        let (meshes, resources) = self.store.meshes_and_resources();
        meshes.editable(id)?;
        let mesh = meshes.borrow(mesh, resources.as_ref().map(|resources| resources.device()))?;
        meshes.replace(id, Some(mesh), resources);
        Ok(())
    }

    /// Forgets a mesh. Objects that still name it are not drawn.
    pub fn remove_mesh(&mut self, id: MeshId) {
        let (meshes, resources) = self.store.meshes_and_resources();
        if meshes.editable(id).is_ok() {
            meshes.replace(id, None, resources);
        }
    }

    /// One of the meshes that are one unit across and centred.
    pub fn builtin_mesh(&mut self, kind: BuiltinMesh) -> Result<MeshId, Error> {
        let (meshes, resources) = self.store.meshes_and_resources();
        meshes.builtin(kind, resources)
    }

    /// The box around a mesh, in object space.
    pub fn mesh_bounds(&self, id: MeshId) -> Option<Aabb> {
        self.store.meshes.get(id)?.bounds
    }

    /// Lets passes name a model file as their `mesh`. It is read when one first does, and again after a reload. For a
    /// pass to draw it more than once, the mesh needs indices and every attribute.
    pub fn set_model_loader(&mut self, loader: ModelLoader) {
        self.model_loader = Some(loader);
    }

    pub(super) fn load_models(&mut self) {
        for index in 0..self.runtime.assets.models.len() {
            let model = &self.runtime.assets.models[index];
            if !model.files.is_empty() {
                continue;
            }
            let (name, path, mut files) = (model.place.name(), model.place.on_disk(), Vec::new());
            let mut loader = self.model_loader.take();
            let mesh = match (&mut loader, path) {
                (Some(load), Some(path)) => load(self, &path, &mut files),
                (Some(_), None) => Err("a model must be a file on disk".to_owned()),
                (None, _) => Err("this host reads no models".to_owned()),
            };
            self.model_loader = loader;
            let Assets { project, models, .. } = &mut self.runtime.assets;
            models[index].files = project.changes(&files).into_names();
            models[index].files.push(name.clone());
            let (known, mesh) = (&mut self.store.meshes.models, mesh.map_err(|why| format!("`{name}`: {why}")));
            known.resize(known.len().max(index + 1), Err(String::new()));
            if let Ok(old) = std::mem::replace(&mut known[index], mesh) {
                self.remove_mesh(old);
            }
        }
    }

    /// A compiled frame has chosen its pipelines by the meshes' layouts, and uploads wait for the next one.
    fn between_frames(&self) -> Result<(), Error> {
        match self.recording.stage {
            Stage::Compiled | Stage::Recording => {
                Err(Error::invalid("meshes cannot change between compiling a frame and recording its end"))
            }
            _ => Ok(()),
        }
    }
}
