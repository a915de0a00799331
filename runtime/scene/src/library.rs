//! Models whose meshes, textures and materials a renderer has.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use framewright::{
    MeshData, MeshId, Renderer, Topology,
    assets::{Assets, MaterialId},
    schema::{Code, Diagnostic, Location, TextureId},
};

use glam::{Mat3, Mat4, Vec3, Vec4};

use crate::{
    Error, bad_file,
    bounds::Bounds,
    model::{Material, Model, Shape, Vertex},
};

/// Instances multiply a small file.
const MOST_MERGED: usize = 1 << 24;

/// What every entity that shows one model shares.
pub struct LoadedModel {
    pub model: Model,
    /// For each geometry that a node shows undeformed, unless it is empty.
    pub meshes: HashMap<usize, (MeshId, Bounds)>,
    /// In the model's order.
    pub materials: Vec<MaterialId>,
    textures: Vec<TextureId>,
}

impl LoadedModel {
    /// Loads the first of `files`, and adds to them those that it names. Diagnostics call it `name`.
    pub fn load(
        renderer: &mut Renderer,
        name: &str,
        project: Option<&Path>,
        files: &mut Vec<PathBuf>,
    ) -> Result<Self, Error> {
        let model = Model::load(&files[0].clone(), project, &renderer.runtime.assets, files)
            .map_err(|error| bad_file(error.message, Location::new(name, error.position.0, error.position.1)))?;
        let mut loaded = Self { model, meshes: HashMap::new(), materials: Vec::new(), textures: Vec::new() };
        let added = loaded.add_materials(&mut renderer.runtime.assets, name).map_err(Error::from);
        match added.and_then(|()| loaded.add_meshes(renderer)) {
            Ok(()) => Ok(loaded),
            Err(error) => {
                loaded.release(renderer);
                Err(error)
            }
        }
    }

    /// A warning for each extension that the model, called `name`, is drawn without.
    pub fn warnings(&self, name: &str) -> impl Iterator<Item = Diagnostic> {
        self.model.ignored_extensions.iter().map(move |extension| {
            let message = format!("it uses `{extension}`, which is not supported, so it is drawn without that");
            Diagnostic::new(Code::ExtensionIgnored, message).at(Location::file(name))
        })
    }

    pub fn release(&self, renderer: &mut Renderer) {
        self.meshes.values().for_each(|&(mesh, _)| renderer.remove_mesh(mesh));
        for &material in &self.materials {
            renderer.runtime.assets.destroy_material(material);
        }
        for &texture in &self.textures {
            renderer.runtime.assets.release_texture(texture);
        }
    }

    fn add_materials(&mut self, assets: &mut Assets, name: &str) -> Result<(), Diagnostic> {
        let mut ids = HashMap::new();
        for (reading, data) in std::mem::take(&mut self.model.textures) {
            let id = assets.add_texture(&format!("{name}#image{}", reading.image), data)?;
            self.textures.push(id);
            ids.insert(reading, id);
        }
        for Material { label, description, textures, .. } in &self.model.materials {
            let description = textures.iter().fold(description.clone(), |description, texture| {
                description.texture(&texture.slot, ids[&texture.reading])
            });
            self.materials.push(assets.create_material(&format!("{name}#{label}"), description)?);
        }
        Ok(())
    }

    fn add_meshes(&mut self, renderer: &mut Renderer) -> Result<(), Error> {
        for (node, primitive) in self.model.shown_primitives() {
            let geometry = &self.model.geometries[primitive.geometry];
            if !self.model.nodes[node].deforms()
                && !self.meshes.contains_key(&primitive.geometry)
                && let Some(bounds) = bounds(&geometry.vertices)
            {
                let id = with_mesh_data(&geometry.at_rest(), geometry.topology, &[], |data| renderer.add_mesh(data))?;
                self.meshes.insert(primitive.geometry, (id, bounds));
            }
        }
        Ok(())
    }
}

pub fn bounds(vertices: &[Vertex]) -> Option<Bounds> {
    Bounds::around(vertices.iter().map(|vertex| vertex.position.into()))
}

/// Lends a shape in the form that a renderer takes.
pub fn with_mesh_data<R>(
    Shape { vertices, indices }: &Shape<'_>,
    topology: Topology,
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
        indices,
        topology,
    })
}

/// Reads a model as one mesh, for a pass that names it: all its triangles, in the rest pose.
pub fn load_mesh(renderer: &mut Renderer, path: &Path, files: &mut Vec<PathBuf>) -> Result<MeshId, String> {
    let assets = &renderer.runtime.assets;
    let project = assets.project.folders().into_iter().find(|folder| path.starts_with(folder));
    let model = Model::load(path, project.as_deref(), assets, files).map_err(|error| error.message)?;
    let (pose, mut vertices, mut indices) = (model.pose(None, 0.0), Vec::new(), Vec::new());
    for (node, primitive) in model.shown_primitives() {
        if model.geometries[primitive.geometry].topology != Topology::Triangles {
            continue;
        }
        let shape = pose.shape(&model, node, primitive.geometry);
        for &instance in &model.nodes[node].instances {
            let (transform, first) = (pose.mesh_transform(&model, node) * instance, vertices.len() as u32);
            if vertices.len() + indices.len() > MOST_MERGED {
                return Err(format!("as one mesh, it has more than {MOST_MERGED} vertices and indices"));
            }
            vertices.extend(shape.vertices.iter().map(|vertex| moved(vertex, transform)));
            let corners = if transform.determinant() < 0.0 { [0, 2, 1] } else { [0, 1, 2] };
            indices.extend(shape.indices.as_chunks::<3>().0.iter().flat_map(|face| corners.map(|at| first + face[at])));
        }
    }
    let shape = Shape { vertices: vertices.into(), indices: indices.into() };
    with_mesh_data(&shape, Topology::Triangles, &[], |data| renderer.add_mesh(data)).map_err(|error| error.to_string())
}

fn moved(vertex: &Vertex, transform: Mat4) -> Vertex {
    let (linear, tangent) = (Mat3::from_mat4(transform), Vec4::from(vertex.tangent));
    let along = (linear * tangent.truncate()).normalize_or_zero();
    Vertex {
        position: transform.transform_point3(vertex.position.into()).into(),
        normal: (linear.inverse().transpose() * Vec3::from(vertex.normal)).normalize_or(Vec3::Z).into(),
        tangent: along.extend(tangent.w * linear.determinant().signum()).into(),
        ..*vertex
    }
}
