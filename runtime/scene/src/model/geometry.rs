//! The shape of a glTF primitive, as an indexed list with every attribute present.

use framewright::Topology;
use glam::{Vec3, Vec4};
use gltf::json::{
    self, Accessor, Index,
    mesh::{Mode, Semantic},
    validation::Checked,
};

use super::{
    Result,
    accessor::Accessors,
    document::Target,
    draco::{Decoded, Stream},
    source::{each, valid},
    tangents,
    vertex::{Influence, MorphTarget, Vertex, flatten},
};

pub struct Geometry {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    pub topology: Topology,
    /// It came without normals: each three vertices are one face, whose normal follows its shape.
    pub(super) flat: bool,
    pub(super) targets: Vec<MorphTarget>,
    /// One list for each `JOINTS_n`, with an entry for each vertex.
    pub(super) influences: Vec<Vec<Influence>>,
}

/// All that a geometry is made from.
pub struct Recipe<'a> {
    pub primitive: &'a json::mesh::Primitive,
    pub targets: &'a [Target],
    pub draco: Option<Stream>,
    /// The UV set that tangents must follow, if anything reads them.
    pub tangent_uv: Option<u32>,
}

/// Where an attribute's numbers are.
#[derive(Clone, Copy)]
enum Column<'a> {
    Accessor(Index<Accessor>),
    Decoded { components: usize, values: &'a [f32] },
}

/// Reads attributes that must all be as long as `POSITION`.
struct Attributes<'a> {
    accessors: &'a Accessors<'a>,
    recipe: &'a Recipe<'a>,
    decoded: &'a Decoded,
    /// `None` until `POSITION` has been read.
    count: Option<usize>,
}

impl<'a> Attributes<'a> {
    fn find(&self, semantic: Semantic) -> Option<Column<'a>> {
        match self.decoded.attributes.get(&semantic) {
            Some(&(components, ref values)) => Some(Column::Decoded { components, values }),
            None => self.recipe.primitive.attributes.get(&Checked::Valid(semantic)).copied().map(Column::Accessor),
        }
    }

    fn read<const N: usize>(&self, column: Option<Column<'a>>) -> Result<Option<&'a [[f32; N]]>> {
        let (values, name) = match column {
            None => return Ok(None),
            Some(Column::Accessor(index)) => (self.accessors.floats(index)?, format!("accessor {index}")),
            Some(Column::Decoded { components, .. }) if components != N => {
                return Err(format!("a Draco attribute has {components} components where {N} are needed").into());
            }
            Some(Column::Decoded { values, .. }) => (values.as_chunks().0, "a Draco attribute".into()),
        };
        match self.count.filter(|&count| count != values.len()) {
            Some(count) => Err(format!("{name} has {} elements, but POSITION has {count}", values.len()).into()),
            None => Ok(Some(values)),
        }
    }

    fn get<const N: usize>(&self, semantic: Semantic) -> Result<Option<&'a [[f32; N]]>> {
        self.read(self.find(semantic))
    }

    /// Gives the colour of each vertex, with this `alpha` if the file has none.
    fn colors(&self, column: Option<Column<'a>>, alpha: f32) -> Result<Option<impl Fn(usize) -> Vec4 + use<'a>>> {
        let components = match column {
            None => return Ok(None),
            Some(Column::Accessor(index)) => self.accessors.components(index)?,
            Some(Column::Decoded { components, .. }) => components,
        };
        let (rgb, rgba) =
            if components == 3 { (self.read::<3>(column)?, None) } else { (None, self.read::<4>(column)?) };
        Ok(Some(move |at: usize| match rgb {
            Some(rgb) => Vec3::from(rgb[at]).extend(alpha),
            None => rgba.map_or(Vec4::ONE, |rgba| rgba[at].into()),
        }))
    }

    /// The vertices numbered `sources` in the file.
    fn vertices(&self, positions: &[[f32; 3]], sources: &[u32]) -> Result<Vec<Vertex>> {
        let normals = self.get::<3>(Semantic::Normals)?;
        let tangents = self.get::<4>(Semantic::Tangents)?.filter(|_| normals.is_some());
        let (uv, uv1) = (self.get::<2>(Semantic::TexCoords(0))?, self.get::<2>(Semantic::TexCoords(1))?);
        let colors = self.colors(self.find(Semantic::Colors(0)), 1.0)?;
        let vertex = |&source: &u32| {
            let at = source as usize;
            let normal = normals.map_or(Vec3::Z, |normals| Vec3::from(normals[at]).normalize_or(Vec3::Z));
            Vertex {
                position: positions[at],
                normal: normal.into(),
                tangent: tangents.map_or_else(|| any_tangent(normal), |tangents| tangents[at]),
                uv: uv.map_or([0.0; 2], |uv| uv[at]),
                uv1: uv1.map_or([0.0; 2], |uv| uv[at]),
                color: colors.as_ref().map_or(Vec4::ONE, |color| color(at)).into(),
            }
        };
        Ok(sources.iter().map(vertex).collect())
    }

    fn targets(&self, sources: &[u32]) -> Result<Vec<MorphTarget>> {
        each("morph target", self.recipe.targets, |target| {
            Ok(MorphTarget {
                positions: self.offsets(target.position, sources)?,
                normals: self.offsets(target.normal, sources)?,
                tangents: self.offsets(target.tangent, sources)?,
                uvs: [self.offsets(target.texcoord_0, sources)?, self.offsets(target.texcoord_1, sources)?],
                colors: self.gather(self.colors(target.color_0.map(Column::Accessor), 0.0)?, sources)?,
            })
        })
    }

    fn offsets<const N: usize, T: From<[f32; N]>>(
        &self,
        index: Option<Index<Accessor>>,
        sources: &[u32],
    ) -> Result<Vec<T>> {
        let values = self.read::<N>(index.map(Column::Accessor))?;
        self.gather(values.map(|values| move |at: usize| values[at].into()), sources)
    }

    /// The `value` of each of `sources`, or nothing if there is none.
    fn gather<T>(&self, value: Option<impl Fn(usize) -> T>, sources: &[u32]) -> Result<Vec<T>> {
        let Some(value) = value else { return Ok(Vec::new()) };
        self.accessors.source.budget.reserve::<T>(sources.len() as u64)?;
        Ok(sources.iter().map(|&source| value(source as usize)).collect())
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
            let influence =
                |at: usize| Influence { joints: joints[at].map(|joint| joint as u16), weights: weights[at] };
            sets.push(self.gather(Some(influence), sources)?);
        }
    }
}

impl Recipe<'_> {
    /// Equal for recipes that give the same geometry.
    pub fn key(&self, accessors: &Accessors<'_>) -> String {
        let Self { primitive, targets, draco, tangent_uv } = self;
        let attributes: Vec<_> =
            primitive.attributes.iter().map(|(name, &it)| (name, accessors.original(it))).collect();
        let indices = primitive.indices.map(|index| accessors.original(index));
        format!("{attributes:?} {indices:?} {:?} {targets:?} {draco:?} {tangent_uv:?}", primitive.mode)
    }
}

impl Geometry {
    pub(super) fn read(accessors: &Accessors<'_>, recipe: &Recipe<'_>) -> Result<Self> {
        let Recipe { primitive, draco, tangent_uv, .. } = recipe;
        let decoded = draco.as_ref().map(|stream| stream.decode(accessors.source, primitive)).transpose()?;
        let mut decoded = decoded.unwrap_or_default();
        let triangles = decoded.triangles.take();
        let mut attributes = Attributes { accessors, recipe, decoded: &decoded, count: None };
        let positions = attributes.get(Semantic::Positions)?.unwrap_or_default();
        attributes.count = Some(positions.len());
        let (mode, order) = match (triangles, primitive.indices.filter(|_| draco.is_none())) {
            // A primitive without positions is valid, and draws nothing.
            _ if positions.is_empty() => (Mode::Triangles, Vec::new()),
            (Some(triangles), _) => (Mode::Triangles, triangles),
            (None, Some(index)) => (valid("mode", primitive.mode)?, accessors.indices(index)?),
            (None, None) => {
                accessors.source.budget.reserve::<u32>(positions.len() as u64)?;
                (valid("mode", primitive.mode)?, (0..positions.len() as u32).collect())
            }
        };
        let (topology, mut indices) = list(mode, order, positions.len())?;
        let (faces, has_normals) = (topology == Topology::Triangles, attributes.find(Semantic::Normals).is_some());

        let flat = faces && !has_normals;
        let mut sources = if flat { unshare(&mut indices) } else { compact(&mut indices, positions.len()) };
        accessors.source.budget.reserve::<Vertex>(sources.len() as u64)?;
        let mut vertices = attributes.vertices(positions, &sources)?;
        if flat {
            flatten(&mut vertices, &indices);
            vertices.iter_mut().for_each(|vertex| vertex.tangent = any_tangent(vertex.normal.into()));
        }
        if let Some(set) = *tangent_uv
            && faces
            && (flat || attributes.find(Semantic::Tangents).is_none())
        {
            let origins = tangents::generate(&mut vertices, &mut indices, set == 1);
            sources = origins.into_iter().map(|origin| sources[origin as usize]).collect();
        }
        let (targets, influences) = (attributes.targets(&sources)?, attributes.influences(&sources)?);
        Ok(Self { vertices, indices, topology, flat, targets, influences })
    }
}

fn any_tangent(normal: Vec3) -> [f32; 4] {
    normal.any_orthonormal_vector().extend(1.0).into()
}

/// The indices in `order`, with strips, loops and fans spelt out.
fn list(mode: Mode, order: Vec<u32>, vertices: usize) -> Result<(Topology, Vec<u32>)> {
    if let Some(index) = order.iter().find(|&&index| index as usize >= vertices) {
        return Err(format!("index {index} is past its {vertices} vertices").into());
    }
    let faces = 0..order.len().saturating_sub(2);
    let segments = |count: usize| (0..count).flat_map(|i| [order[i], order[(i + 1) % order.len()]]).collect();
    Ok(match mode {
        Mode::Points => (Topology::Points, order),
        Mode::Lines if order.len().is_multiple_of(2) => (Topology::Lines, order),
        Mode::LineStrip => (Topology::Lines, segments(order.len().saturating_sub(1))),
        Mode::LineLoop => (Topology::Lines, segments(order.len())),
        Mode::Triangles if order.len().is_multiple_of(3) => (Topology::Triangles, order),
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
