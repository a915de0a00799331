//! glTF 2.0 models, checked and decoded to plain data.

mod accessor;
mod animation;
mod budget;
mod deform;
mod document;
mod draco;
mod error;
mod extensions;
mod geometry;
mod images;
mod instances;
mod material;
mod mesh;
mod meshopt;
mod node;
mod pose;
mod source;
mod tangents;
mod uri;
mod vertex;
mod webp;

use std::path::{Path, PathBuf};

use framewright::assets::{Assets, TextureData};
use glam::Mat4;

use self::{
    accessor::Accessors,
    budget::Budget,
    error::Result,
    mesh::Meshes,
    node::Skin,
    source::{Source, each},
};
pub use self::{
    animation::Animation,
    deform::Shape,
    error::Error,
    geometry::Geometry,
    material::{ImageReading, Material},
    mesh::Primitive,
    node::{Node, Stance},
    pose::Pose,
    vertex::Vertex,
};

pub struct Model {
    pub nodes: Vec<Node>,
    /// The nodes of the scene that is shown, parents first.
    pub shown: Vec<usize>,
    pub meshes: Vec<Vec<Primitive>>,
    pub geometries: Vec<Geometry>,
    /// Those that a primitive uses.
    pub materials: Vec<Material>,
    /// What the materials sample.
    pub textures: Vec<(ImageReading, TextureData)>,
    /// The extensions that it uses and is drawn without.
    pub ignored_extensions: Vec<String>,
    pub animations: Vec<Animation>,
    skins: Vec<Skin>,
    /// Every node, parents first.
    order: Vec<usize>,
}

impl Model {
    /// Adds to `files` each one that the model names, even if it is then refused. `project` is the folder of the
    /// scene file that shows it, if there is one.
    pub fn load(path: &Path, project: Option<&Path>, assets: &Assets, files: &mut Vec<PathBuf>) -> Result<Self> {
        let source = Source::open(path, project, files)?;
        let accessors = Accessors::new(&source);

        let mut nodes = each("node", &source.nodes, |node| Node::read(&accessors, node))?;
        let order = link(&source, &mut nodes)?;
        let shown = shown(&source, &nodes, &order)?;
        let skins = each("skin", &source.skins, |skin| Skin::read(&accessors, skin))?;
        let animations = each("animation", &source.animations, |each| Animation::read(&accessors, &nodes, each))?;
        let Meshes { primitives: meshes, geometries, materials } = mesh::read(&accessors, &assets.workers)?;
        let textures = images::decode(&source, &materials, assets)?;
        let ignored_extensions = source.ignored_extensions.clone();
        let model = Self {
            nodes,
            shown,
            meshes,
            geometries,
            materials,
            textures,
            ignored_extensions,
            animations,
            skins,
            order,
        };
        model.check_draws(&source.budget)?;
        Ok(model)
    }

    /// Each primitive that the scene shows, with its node.
    pub fn shown_primitives(&self) -> impl Iterator<Item = (usize, Primitive)> {
        let meshes = self.shown.iter().filter_map(|&node| Some((node, &self.meshes[self.nodes[node].mesh?])));
        meshes.flat_map(|(node, primitives)| primitives.iter().map(move |&primitive| (node, primitive)))
    }

    /// Checks what only shows once a node puts a mesh, a skin and weights together.
    fn check_draws(&self, budget: &Budget) -> Result<()> {
        let joints: Vec<usize> = self.geometries.iter().map(Geometry::joints_needed).collect();
        let needs = |mesh: &Vec<Primitive>| {
            let vertices = mesh.iter().map(|primitive| self.geometries[primitive.geometry].vertices.len() as u64);
            (mesh.iter().map(|primitive| joints[primitive.geometry]).max().unwrap_or(0), vertices.sum::<u64>())
        };
        let needs: Vec<_> = self.meshes.iter().map(needs).collect();
        each("node", &self.nodes, |node| {
            let Some(mesh) = node.mesh else { return Ok(()) };
            let (joints_needed, vertices) = needs[mesh];
            // Each draw holds two transforms, and a deformed one its own vertices.
            budget.reserve::<[Mat4; 2]>(self.meshes[mesh].len() as u64 * node.instances.len() as u64)?;
            budget.reserve::<Vertex>(if node.deforms() { vertices } else { 0 })?;
            match node.skin.map(|skin| self.skins[skin].joints.len()) {
                Some(joints) if joints < joints_needed => {
                    Err(format!("its mesh uses {joints_needed} joints, but its skin has {joints}").into())
                }
                _ => Ok(()),
            }
        })
        .map(drop)
    }
}

/// Gives each node its parent, and returns them all with parents first.
fn link(source: &Source, nodes: &mut [Node]) -> Result<Vec<usize>> {
    let children = |node: usize| source.nodes[node].children.iter().flatten().copied();
    for parent in 0..nodes.len() {
        for child in children(parent) {
            if nodes[source.index("node", child)?].parent.replace(parent).is_some() {
                return Err(format!("node {child} has more than one parent").into());
            }
        }
    }
    let mut pending: Vec<usize> = (0..nodes.len()).rev().filter(|&node| nodes[node].parent.is_none()).collect();
    let mut order = Vec::with_capacity(nodes.len());
    while let Some(node) = pending.pop() {
        order.push(node);
        pending.extend(children(node).rev().map(|child| child.value()));
    }
    if order.len() < nodes.len() {
        return Err("its nodes form a cycle: one is its own ancestor".into());
    }
    Ok(order)
}

/// The nodes of the default scene, else of the first; with no scenes, all of them.
fn shown(source: &Source, nodes: &[Node], order: &[usize]) -> Result<Vec<usize>> {
    let chosen = source.scene.map(|scene| source.get("scene", scene)).transpose()?;
    let Some(scene) = chosen.or(source.scenes.first()) else { return Ok(order.to_vec()) };
    let mut shown = vec![false; nodes.len()];
    for &root in &scene.nodes {
        shown[source.index("node", root)?] = true;
    }
    let inherit = |&node: &usize| {
        shown[node] |= nodes[node].parent.is_some_and(|parent| shown[parent]);
        shown[node]
    };
    Ok(order.iter().copied().filter(inherit).collect())
}
