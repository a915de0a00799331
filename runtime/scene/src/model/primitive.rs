//! A glTF primitive as an indexed list with every attribute present.

use framewright::Topology;
use glam::Vec3;
use gltf::json::{
    self,
    mesh::{Mode, Semantic},
    validation::Checked,
};

use super::{
    Material, Result,
    accessor::Accessors,
    deform::{Influence, MorphTarget},
    source::{each, valid},
    tangents,
};

#[derive(Clone, Copy)]
pub struct Vertex {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    pub tangent: [f32; 4],
    pub uv: [f32; 2],
    pub uv1: [f32; 2],
    pub color: [f32; 4],
}

pub struct Primitive {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    pub topology: Topology,
    /// An index into the model's materials.
    pub material: usize,
    /// It came without normals: each three vertices are one face, whose normal follows its shape.
    pub(super) flat: bool,
    pub(super) targets: Vec<MorphTarget>,
    /// One list for each `JOINTS_n`, with an entry for each vertex.
    pub(super) influences: Vec<Vec<Influence>>,
}

/// Reads attributes that must all be as long as `POSITION`.
struct Attributes<'a> {
    accessors: &'a Accessors<'a>,
    primitive: &'a json::mesh::Primitive,
    count: usize,
}

impl<'a> Attributes<'a> {
    fn find(&self, semantic: Semantic) -> Option<json::Index<json::Accessor>> {
        self.primitive.attributes.get(&Checked::Valid(semantic)).copied()
    }

    fn read<const N: usize>(&self, index: Option<json::Index<json::Accessor>>) -> Result<Option<&'a [[f32; N]]>> {
        let Some(index) = index else { return Ok(None) };
        let values = self.accessors.floats(index)?;
        if values.len() != self.count {
            return Err(
                format!("accessor {index} has {} elements, but POSITION has {}", values.len(), self.count).into()
            );
        }
        Ok(Some(values))
    }

    fn get<const N: usize>(&self, semantic: Semantic) -> Result<Option<&'a [[f32; N]]>> {
        self.read(self.find(semantic))
    }

    /// The vertices numbered `sources` in the file.
    fn vertices(&self, positions: &[[f32; 3]], sources: &[u32]) -> Result<Vec<Vertex>> {
        let normals = self.get::<3>(Semantic::Normals)?;
        let tangents = self.get::<4>(Semantic::Tangents)?.filter(|_| normals.is_some());
        let (uv, uv1) = (self.get::<2>(Semantic::TexCoords(0))?, self.get::<2>(Semantic::TexCoords(1))?);
        let (rgb, rgba) = match self.find(Semantic::Colors(0)) {
            Some(colors) if self.accessors.components(colors)? == 3 => (self.read::<3>(Some(colors))?, None),
            colors => (None, self.read::<4>(colors)?),
        };
        let vertex = |&source: &u32| {
            let at = source as usize;
            let normal = normals.map_or(Vec3::Z, |normals| Vec3::from(normals[at]).normalize_or(Vec3::Z));
            Vertex {
                position: positions[at],
                normal: normal.into(),
                tangent: tangents.map_or_else(|| any_tangent(normal), |tangents| tangents[at]),
                uv: uv.map_or([0.0; 2], |uv| uv[at]),
                uv1: uv1.map_or([0.0; 2], |uv| uv[at]),
                color: match (rgb, rgba) {
                    (Some(rgb), _) => Vec3::from(rgb[at]).extend(1.0).into(),
                    (_, rgba) => rgba.map_or([1.0; 4], |rgba| rgba[at]),
                },
            }
        };
        Ok(sources.iter().map(vertex).collect())
    }

    fn targets(&self, sources: &[u32]) -> Result<Vec<MorphTarget>> {
        let offsets = |index| -> Result<Vec<Vec3>> {
            let Some(values) = self.read::<3>(index)? else { return Ok(Vec::new()) };
            self.accessors.reserve::<Vec3>(sources.len() as u64)?;
            Ok(sources.iter().map(|&source| values[source as usize].into()).collect())
        };
        each("morph target", self.primitive.targets.as_deref().unwrap_or_default(), |target| {
            let (positions, normals) = (offsets(target.positions)?, offsets(target.normals)?);
            Ok(MorphTarget { positions, normals, tangents: offsets(target.tangents)? })
        })
    }

    fn influences(&self, sources: &[u32]) -> Result<Vec<Vec<Influence>>> {
        let mut sets = Vec::new();
        loop {
            let set = sets.len() as u32;
            let (joints, weights) =
                match (self.get::<4>(Semantic::Joints(set))?, self.get::<4>(Semantic::Weights(set))?) {
                    (Some(joints), Some(weights)) => (joints, weights),
                    (None, None) => return Ok(sets),
                    _ => return Err(format!("it has only one of JOINTS_{set} and WEIGHTS_{set}").into()),
                };
            self.accessors.reserve::<Influence>(sources.len() as u64)?;
            let influence = |&source: &u32| Influence {
                joints: joints[source as usize].map(|joint| joint as u16),
                weights: weights[source as usize],
            };
            sets.push(sources.iter().map(influence).collect());
        }
    }
}

impl Primitive {
    /// `materials` is laid out as [`Model::materials`](super::Model::materials).
    pub(super) fn read(
        accessors: &Accessors<'_>,
        materials: &[Material],
        primitive: &json::mesh::Primitive,
    ) -> Result<Self> {
        let mut attributes = Attributes { accessors, primitive, count: 0 };
        let positions = attributes.find(Semantic::Positions).map(|index| accessors.floats(index)).transpose()?;
        let positions = positions.unwrap_or_default();
        attributes.count = positions.len();
        let (topology, mut indices) = list(accessors, primitive, positions.len())?;
        let (faces, has_normals) = (topology == Topology::Triangles, attributes.find(Semantic::Normals).is_some());
        let named = primitive.material.map(|index| accessors.source.index("material", index)).transpose()?;
        let material = 2 * named.unwrap_or(accessors.source.root.materials.len()) + usize::from(!faces && !has_normals);

        let flat = faces && !has_normals;
        let mut sources = if flat { unshare(&mut indices) } else { compact(&mut indices, positions.len()) };
        accessors.reserve::<Vertex>(sources.len() as u64)?;
        let mut vertices = attributes.vertices(positions, &sources)?;
        if flat {
            flatten(&mut vertices);
            vertices.iter_mut().for_each(|vertex| vertex.tangent = any_tangent(vertex.normal.into()));
        }
        if let Some(set) = materials[material].tangent_uv
            && faces
            && (flat || attributes.find(Semantic::Tangents).is_none())
        {
            let origins = tangents::generate(&mut vertices, &mut indices, set == 1);
            sources = origins.into_iter().map(|origin| sources[origin as usize]).collect();
        }
        let (targets, influences) = (attributes.targets(&sources)?, attributes.influences(&sources)?);
        Ok(Self { vertices, indices, topology, material, flat, targets, influences })
    }
}

/// Gives each three vertices the normal of the face that they make.
pub fn flatten(vertices: &mut [Vertex]) {
    for face in vertices.as_chunks_mut::<3>().0 {
        let [a, b, c] = face.map(|vertex| Vec3::from(vertex.position));
        let normal = (b - a).normalize_or_zero().cross((c - a).normalize_or_zero()).normalize_or(Vec3::Z);
        face.iter_mut().for_each(|vertex| vertex.normal = normal.into());
    }
}

fn any_tangent(normal: Vec3) -> [f32; 4] {
    normal.any_orthonormal_vector().extend(1.0).into()
}

/// The primitive's indices, with strips, loops and fans spelt out.
fn list(accessors: &Accessors<'_>, primitive: &json::mesh::Primitive, vertices: usize) -> Result<(Topology, Vec<u32>)> {
    // A primitive without positions is valid, and draws nothing.
    let order = match primitive.indices.filter(|_| vertices > 0) {
        Some(index) => accessors.indices(index)?,
        None => accessors.reserve::<u32>(vertices as u64).map(|()| (0..vertices as u32).collect())?,
    };
    if let Some(index) = order.iter().find(|&&index| index as usize >= vertices) {
        return Err(format!("index {index} is past its {vertices} vertices").into());
    }
    let faces = 0..order.len().saturating_sub(2);
    let segments = |count: usize| (0..count).flat_map(|i| [order[i], order[(i + 1) % order.len()]]).collect();
    Ok(match valid("mode", primitive.mode)? {
        Mode::Points => (Topology::Points, order),
        Mode::Lines if order.len() % 2 == 0 => (Topology::Lines, order),
        Mode::LineStrip => (Topology::Lines, segments(order.len().saturating_sub(1))),
        Mode::LineLoop => (Topology::Lines, segments(order.len())),
        Mode::Triangles if order.len() % 3 == 0 => (Topology::Triangles, order),
        Mode::TriangleStrip => {
            (Topology::Triangles, faces.flat_map(|i| [order[i], order[i + 1 + i % 2], order[i + 2 - i % 2]]).collect())
        }
        Mode::TriangleFan => {
            (Topology::Triangles, faces.flat_map(|i| [order[i + 1], order[i + 2], order[0]]).collect())
        }
        Mode::Lines | Mode::Triangles => {
            return Err(format!("its {} indices end partway through a shape", order.len()).into());
        }
    })
}

/// Gives every corner a vertex of its own. Returns each one's old index.
fn unshare(indices: &mut Vec<u32>) -> Vec<u32> {
    std::mem::replace(indices, (0..indices.len() as u32).collect())
}

/// Renumbers the vertices in use, since primitives often share one long accessor. Returns each one's old index.
fn compact(indices: &mut [u32], vertices: usize) -> Vec<u32> {
    // Zero means unseen, so that the untouched part of the table costs nothing.
    let mut numbers = vec![0; vertices];
    let mut sources = Vec::new();
    for index in indices {
        let number = &mut numbers[*index as usize];
        if *number == 0 {
            sources.push(*index);
            *number = sources.len() as u32;
        }
        *index = *number - 1;
    }
    sources
}
