//! glTF 2.0 models, checked and decoded to plain data.

mod accessor;
mod animation;
mod budget;
mod compression;
mod deform;
mod document;
mod extensions;
mod geometry;
mod images;
mod instances;
mod material;
mod mesh;
mod pose;
mod source;
mod tangents;
mod uri;

use std::{
    f32::consts::FRAC_PI_4,
    path::{Path, PathBuf},
};

use framewright::assets::{Assets, TextureData};
use glam::{Mat4, Quat, Vec3};
use gltf::json::{self, extensions::scene::khr_lights_punctual as punctual};

use self::{
    accessor::Accessors,
    budget::Budget,
    mesh::Meshes,
    source::{Source, each, valid},
};
pub use self::{
    animation::Animation,
    deform::Shape,
    geometry::{Geometry, Vertex},
    material::{ImageReading, Material},
    mesh::Primitive,
    pose::Pose,
};
use crate::{
    camera::Lens,
    lights::{Lamp, LampKind},
};

/// Why a model was refused.
#[derive(Clone, Debug)]
pub struct Error {
    pub message: String,
    /// The line and column of a syntax error, or zeros.
    pub position: (u32, u32),
}

impl Error {
    fn within(self, noun: &str, index: usize) -> Self {
        Self { message: format!("{noun} {index}: {}", self.message), ..self }
    }
}

impl<T: Into<String>> From<T> for Error {
    fn from(message: T) -> Self {
        Self { message: message.into(), position: (0, 0) }
    }
}

type Result<T> = std::result::Result<T, Error>;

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

pub struct Node {
    pub name: Option<String>,
    pub mesh: Option<usize>,
    /// From the space of each copy of its mesh to its own.
    pub instances: Vec<Mat4>,
    pub lens: Option<Lens>,
    /// In the node's own space.
    pub light: Option<Lamp>,
    parent: Option<usize>,
    skin: Option<usize>,
    /// Stands in for `rest`'s transform. It may shear, so it is never taken apart.
    matrix: Option<Mat4>,
    rest: Stance,
}

/// What an animation can change about a node.
#[derive(Clone)]
pub struct Stance {
    translation: Vec3,
    rotation: Quat,
    scale: Vec3,
    weights: Vec<f32>,
}

struct Skin {
    /// Each joint's node and inverse bind matrix.
    joints: Vec<(usize, Mat4)>,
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

impl Node {
    fn read(accessors: &Accessors<'_>, node: &json::Node) -> Result<Self> {
        let source = accessors.source;
        let mesh = node.mesh.map(|mesh| source.get("mesh", mesh)).transpose()?;
        let first = mesh.and_then(|mesh| mesh.primitives.first());
        let targets = first.and_then(|primitive| primitive.targets.as_ref()).map_or(0, Vec::len);
        source.budget.reserve::<f32>(targets as u64)?;
        let weights = match node.weights.as_ref().or(mesh.and_then(|mesh| mesh.weights.as_ref())) {
            Some(weights) if weights.len() == targets => weights.clone(),
            Some(weights) => return Err(format!("it has {} weights for {targets} morph targets", weights.len()).into()),
            None => vec![0.0; targets],
        };
        let rest = Stance {
            translation: node.translation.unwrap_or_default().into(),
            rotation: unit_rotation(&node.rotation.unwrap_or_default().0),
            scale: node.scale.unwrap_or([1.0; 3]).into(),
            weights,
        };
        let matrix = node.matrix.as_ref().map(Mat4::from_cols_array);
        if !matrix.unwrap_or_else(|| rest.matrix()).is_finite() {
            return Err("its transform is too large for 32-bit numbers".into());
        }
        let light = node.extensions.as_ref().and_then(|extensions| extensions.khr_lights_punctual.as_ref());
        Ok(Self {
            name: node.name.clone(),
            mesh: node.mesh.map(|mesh| mesh.value()),
            instances: instances::read(accessors, node)?,
            lens: node.camera.map(|camera| lens(source.get("camera", camera)?)).transpose()?,
            light: light.map(|light| self::light(source.get("light", light.light)?)).transpose()?,
            parent: None,
            skin: node.skin.map(|skin| source.index("skin", skin)).transpose()?,
            matrix,
            rest,
        })
    }

    /// Whether its mesh is skinned or morphed, and so cannot share vertices with other nodes.
    pub fn deforms(&self) -> bool {
        self.skin.is_some() || !self.rest.weights.is_empty()
    }
}

impl Stance {
    fn matrix(&self) -> Mat4 {
        Mat4::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}

impl Skin {
    fn read(accessors: &Accessors<'_>, skin: &json::Skin) -> Result<Self> {
        let matrices = skin.inverse_bind_matrices.map(|index| accessors.floats::<16>(index)).transpose()?;
        let joint = |(index, &node)| {
            let matrix =
                matrices.map_or(Some(Mat4::IDENTITY), |all| all.get::<usize>(index).map(Mat4::from_cols_array));
            Ok((accessors.source.index("node", node)?, matrix.ok_or("it has fewer inverse bind matrices than joints")?))
        };
        Ok(Self { joints: skin.joints.iter().enumerate().map(joint).collect::<Result<_>>()? })
    }
}

fn unit_rotation(xyzw: &[f32]) -> Quat {
    glam::Vec4::from_slice(xyzw).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)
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

fn lens(camera: &json::Camera) -> Result<Lens> {
    let lens = match (valid("type", camera.type_)?, &camera.perspective, &camera.orthographic) {
        (json::camera::Type::Perspective, Some(lens), _) => {
            Lens::Perspective { fov: lens.yfov.to_degrees(), near: lens.znear, far: lens.zfar.unwrap_or(f32::INFINITY) }
        }
        (json::camera::Type::Orthographic, _, Some(lens)) => {
            Lens::Orthographic { height: 2.0 * lens.ymag.abs(), near: lens.znear, far: lens.zfar }
        }
        _ => return Err("its camera lacks the settings for its `type`".into()),
    };
    lens.check().map_err(|fault| format!("its camera cannot work: {fault}"))?;
    Ok(lens)
}

fn light(light: &punctual::Light) -> Result<Lamp> {
    let kind = match valid("type", light.type_)? {
        punctual::Type::Directional => LampKind::Directional,
        punctual::Type::Point => LampKind::Point,
        punctual::Type::Spot => LampKind::Spot,
    };
    let cone = light.spot.as_ref().map_or([0.0, FRAC_PI_4], |spot| [spot.inner_cone_angle, spot.outer_cone_angle]);
    let lamp =
        Lamp { kind, color: light.color.into(), intensity: light.intensity, range: light.range, cone, ..Lamp::SUN };
    lamp.check()?;
    Ok(lamp)
}
