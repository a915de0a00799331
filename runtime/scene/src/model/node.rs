//! A model's nodes, with their cameras, lights and skins.

use std::f32::consts::FRAC_PI_4;

use glam::{Mat4, Quat, Vec3};
use gltf::json::{self, extensions::scene::khr_lights_punctual as punctual};

use super::{
    Result,
    accessor::{Accessors, unit_rotation},
    instances,
    source::valid,
};
use crate::{
    camera::Lens,
    lights::{Lamp, LampKind},
};

pub struct Node {
    pub name: Option<String>,
    pub mesh: Option<usize>,
    /// From the space of each copy of its mesh to its own.
    pub instances: Vec<Mat4>,
    pub lens: Option<Lens>,
    /// In the node's own space.
    pub light: Option<Lamp>,
    pub(super) parent: Option<usize>,
    pub(super) skin: Option<usize>,
    /// Stands in for `rest`'s transform. It may shear, so it is never taken apart.
    pub(super) matrix: Option<Mat4>,
    pub(super) rest: Stance,
}

/// What an animation can change about a node.
#[derive(Clone)]
pub struct Stance {
    pub(super) translation: Vec3,
    pub(super) rotation: Quat,
    pub(super) scale: Vec3,
    pub(super) weights: Vec<f32>,
}

pub(super) struct Skin {
    /// Each joint's node and inverse bind matrix.
    pub(super) joints: Vec<(usize, Mat4)>,
}

impl Node {
    pub(super) fn read(accessors: &Accessors<'_>, node: &json::Node) -> Result<Self> {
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
    pub(super) fn matrix(&self) -> Mat4 {
        Mat4::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}

impl Skin {
    pub(super) fn read(accessors: &Accessors<'_>, skin: &json::Skin) -> Result<Self> {
        let matrices = skin.inverse_bind_matrices.map(|index| accessors.floats::<16>(index)).transpose()?;
        let joint = |(index, &node)| {
            let matrix =
                matrices.map_or(Some(Mat4::IDENTITY), |all| all.get::<usize>(index).map(Mat4::from_cols_array));
            Ok((accessors.source.index("node", node)?, matrix.ok_or("it has fewer inverse bind matrices than joints")?))
        };
        Ok(Self { joints: skin.joints.iter().enumerate().map(joint).collect::<Result<_>>()? })
    }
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
