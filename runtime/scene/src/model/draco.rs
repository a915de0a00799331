//! Primitives that Draco has compressed.

use std::collections::BTreeMap;

use draco_core::{DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder};
use gltf::json::{
    self, Index,
    buffer::View,
    mesh::{Mode, Semantic},
    validation::Checked,
};
use serde::Deserialize;

use super::{
    Result,
    extensions::{DRACO, extension},
    source::Source,
};

/// Where a primitive's stream is, and the id that each attribute has in it.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Stream {
    pub buffer_view: Index<View>,
    pub attributes: BTreeMap<Checked<Semantic>, u32>,
}

/// What stands in for a primitive's accessors. Their counts are not needed, and encoders often leave them stale.
#[derive(Default)]
pub struct Decoded {
    /// How many components each has, and its numbers.
    pub attributes: BTreeMap<Semantic, (usize, Vec<f32>)>,
    /// A list of triangles, even if the primitive was a strip.
    pub triangles: Option<Vec<u32>>,
}

impl Stream {
    /// `None` also if the primitive has plain data to fall back on, which has lost no precision.
    pub fn of(source: &Source, primitive: &json::mesh::Primitive) -> Result<Option<Self>> {
        let has_data = |index: &Index<json::Accessor>| {
            source.accessors.get(index.value()).is_some_and(|found| found.buffer_view.is_some())
        };
        if primitive.attributes.values().chain(&primitive.indices).all(has_data) {
            return Ok(None);
        }
        extension(primitive.extensions.as_ref().map(|all| &all.others), DRACO)
    }

    pub fn decode(&self, source: &Source, primitive: &json::mesh::Primitive) -> Result<Decoded> {
        let (budget, most) = (&source.budget, source.budget.limit_bytes);
        // Decoding takes tables of some tens of bytes for each point and face.
        let limits =
            DecodeLimits::default().with_max_decoded_bytes(most).with_max_points(most / 64).with_max_faces(most / 64);
        let (mut stream, mut mesh) =
            (DecoderBuffer::new(source.view(self.buffer_view)?.0).with_limits(limits), Mesh::new());
        let decoded = MeshDecoder::new().decode(&mut stream, &mut mesh);
        decoded.map_err(|error| format!("its Draco data cannot be decoded: {error}"))?;

        budget.reserve::<[u32; 3]>(mesh.num_faces() as u64)?;
        let corners = || mesh.faces().as_flattened().iter().map(|point| point.0).collect();
        let triangles = (primitive.mode != Checked::Valid(Mode::Points)).then(corners);
        let mut attributes = BTreeMap::new();
        for (name, &accessor) in &primitive.attributes {
            let (Checked::Valid(semantic), accessor) = (name, source.get("accessor", accessor)?) else { continue };
            let absent = || format!("its Draco data has no {}", semantic.to_string());
            let attribute = match self.attributes.get(name) {
                Some(&id) => mesh.attribute_by_unique_id(id).ok_or_else(absent)?,
                None if accessor.buffer_view.is_some() || accessor.sparse.is_some() => continue,
                None => return Err(absent().into()),
            };
            let components = usize::from(attribute.num_components());
            budget.reserve::<f32>(mesh.num_points() as u64 * components as u64)?;
            let mut values = attribute.read_f32s(mesh.num_points(), components);
            if !values.iter().all(|value| value.is_finite()) {
                return Err("its Draco data holds NaN or infinity".into());
            }
            if let Some(largest) = largest(attribute.data_type()).filter(|_| accessor.normalized) {
                values.iter_mut().for_each(|value| *value = (*value / largest).max(-1.0));
            }
            attributes.insert(semantic.clone(), (components, values));
        }
        Ok(Decoded { attributes, triangles })
    }
}

/// What stands for 1 in a normalised attribute.
fn largest(data_type: DataType) -> Option<f32> {
    match data_type {
        DataType::Int8 => Some(i8::MAX.into()),
        DataType::Uint8 => Some(u8::MAX.into()),
        DataType::Int16 => Some(i16::MAX.into()),
        DataType::Uint16 => Some(u16::MAX.into()),
        _ => None,
    }
}
