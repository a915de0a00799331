//! Models whose meshes, textures and materials a renderer has.

use std::{collections::HashMap, path::PathBuf};

use framewright::{
    MeshData, MeshId, Renderer,
    assets::{Assets, MaterialId, TextureData},
    schema::{Diagnostic, Location, TextureId},
};
use rayon::prelude::*;

use crate::{
    Error, bad_file,
    bounds::Bounds,
    model::{ImageReading, Material, Model, Primitive, Vertex},
};

/// What every entity that shows one model shares.
pub struct LoadedModel {
    pub model: Model,
    /// For each primitive of each mesh that a node shows undeformed, unless it is empty.
    pub meshes: HashMap<(usize, usize), (MeshId, Bounds)>,
    /// By the model's index, for those that a primitive uses.
    pub materials: HashMap<usize, MaterialId>,
    textures: Vec<TextureId>,
}

impl LoadedModel {
    /// Loads the first of `files`, and adds to them those that it names. Diagnostics call it `name`.
    pub fn load(renderer: &mut Renderer, name: &str, files: &mut Vec<PathBuf>) -> Result<Self, Error> {
        let model = Model::load(&files[0].clone(), files)
            .map_err(|error| bad_file(error.message, Location::new(name, error.position.0, error.position.1)))?;
        let mut loaded = Self { model, meshes: HashMap::new(), materials: HashMap::new(), textures: Vec::new() };
        let added = loaded.add_materials(&mut renderer.runtime.assets, name).map_err(Error::from);
        match added.and_then(|()| loaded.add_meshes(renderer)) {
            Ok(()) => Ok(loaded),
            Err(error) => {
                loaded.release(renderer);
                Err(error)
            }
        }
    }

    pub fn release(&self, renderer: &mut Renderer) {
        self.meshes.values().for_each(|&(mesh, _)| renderer.remove_mesh(mesh));
        for &material in self.materials.values() {
            renderer.runtime.assets.destroy_material(material);
        }
        for &texture in &self.textures {
            renderer.runtime.assets.release_texture(texture);
        }
    }

    fn add_materials(&mut self, assets: &mut Assets, name: &str) -> Result<(), Diagnostic> {
        let mut used: Vec<usize> = self.model.meshes.iter().flatten().map(|primitive| primitive.material).collect();
        used.sort_unstable();
        used.dedup();
        let (images, materials) = (std::mem::take(&mut self.model.images), &self.model.materials);

        // One image becomes a texture for each way that it is sampled.
        let (mut wanted, mut places) = (Vec::new(), HashMap::new());
        for texture in used.iter().flat_map(|&material| &materials[material].textures) {
            places.entry(texture.reading).or_insert_with(|| {
                wanted.push(texture.reading);
                wanted.len() - 1
            });
        }
        let limits = &assets.limits;
        let decode = |reading: &ImageReading| {
            TextureData::decode(images[reading.image].as_deref().unwrap_or_default(), reading.srgb, limits)
        };
        let decoded: Vec<_> = wanted.par_iter().map(decode).collect();
        for (reading, data) in wanted.iter().zip(decoded) {
            let data =
                data.map_err(|fault| bad_file(format!("image {}: {fault}", reading.image), Location::file(name)))?;
            let data = TextureData { sampler: Some(reading.sampler), ..data };
            self.textures.push(assets.add_texture(&format!("{name}#image{}", reading.image), data)?);
        }

        for index in used {
            let Material { description, textures, .. } = &materials[index];
            let description = textures.iter().fold(description.clone(), |description, texture| {
                description.texture(&texture.slot, self.textures[places[&texture.reading]])
            });
            let key = format!("{name}#{}{}", index / 2, ["", "-unlit"][index % 2]);
            self.materials.insert(index, assets.create_material(&key, description)?);
        }
        Ok(())
    }

    fn add_meshes(&mut self, renderer: &mut Renderer) -> Result<(), Error> {
        let nodes = self.model.shown.iter().map(|&node| &self.model.nodes[node]);
        for mesh in nodes.filter(|node| !node.deforms()).filter_map(|node| node.mesh) {
            for (index, primitive) in self.model.meshes[mesh].iter().enumerate() {
                if !self.meshes.contains_key(&(mesh, index))
                    && let Some(bounds) = bounds(&primitive.vertices)
                {
                    let id = with_mesh_data(primitive, &primitive.vertices, &[], |data| renderer.add_mesh(data))?;
                    self.meshes.insert((mesh, index), (id, bounds));
                }
            }
        }
        Ok(())
    }
}

pub fn bounds(vertices: &[Vertex]) -> Option<Bounds> {
    Bounds::around(vertices.iter().map(|vertex| vertex.position.into()))
}

/// Lends `primitive`, with `vertices` in place of its own, in the form that a renderer takes.
pub fn with_mesh_data<R>(
    primitive: &Primitive,
    vertices: &[Vertex],
    previous_positions: &[[f32; 3]],
    take: impl FnOnce(&MeshData<'_>) -> R,
) -> R {
    fn column<T>(vertices: &[Vertex], field: impl Fn(&Vertex) -> T) -> Vec<T> {
        vertices.iter().map(field).collect()
    }
    take(&MeshData {
        positions: &column(vertices, |vertex| vertex.position),
        normals: &column(vertices, |vertex| vertex.normal),
        tangents: &column(vertices, |vertex| vertex.tangent),
        uvs: &column(vertices, |vertex| vertex.uv),
        uvs1: &column(vertices, |vertex| vertex.uv1),
        colors: &column(vertices, |vertex| vertex.color),
        previous_positions,
        indices: &primitive.indices,
        topology: primitive.topology,
    })
}
