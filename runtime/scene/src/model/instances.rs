//! `EXT_mesh_gpu_instancing`: one node's mesh in many places.

use std::collections::BTreeMap;

use glam::{Mat4, Quat, Vec3};
use gltf::json::{self, Accessor, Index};
use serde::Deserialize;

use super::{
    Result,
    accessor::{Accessors, unit_rotation},
    extensions::{INSTANCING, extension},
};

#[derive(Deserialize)]
struct Instancing {
    attributes: BTreeMap<String, Index<Accessor>>,
}

/// From the space of each copy of `node`'s mesh to the node's. Without the extension there is one copy.
pub fn read(accessors: &Accessors<'_>, node: &json::Node) -> Result<Vec<Mat4>> {
    let instancing: Option<Instancing> = extension(node.extensions.as_ref().map(|all| &all.others), INSTANCING)?;
    let attributes = instancing.map(|instancing| instancing.attributes).unwrap_or_default();
    let counts = attributes.values().map(|&index| Ok(accessors.source.get("accessor", index)?.count.0));
    let counts: Vec<u64> = counts.collect::<Result<_>>()?;
    let count = counts.first().copied().unwrap_or(1);
    if let Some(other) = counts.iter().find(|&&other| other != count) {
        return Err(format!("its instances have one attribute with {count} elements and another with {other}").into());
    }
    accessors.source.budget.reserve::<Mat4>(count)?;

    let vectors = |name| attributes.get(name).map(|&index| accessors.floats::<3>(index)).transpose();
    let (translations, scales) = (vectors("TRANSLATION")?, vectors("SCALE")?);
    let rotations = attributes.get("ROTATION").map(|&index| accessors.floats::<4>(index)).transpose()?;
    let place = |copy: usize| {
        Mat4::from_scale_rotation_translation(
            scales.map_or(Vec3::ONE, |all| all[copy].into()),
            rotations.map_or(Quat::IDENTITY, |all| unit_rotation(&all[copy])),
            translations.map_or(Vec3::ZERO, |all| all[copy].into()),
        )
    };
    Ok((0..count as usize).map(place).collect())
}
