//! How vertices are put together.

/// What a list of vertices makes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Topology {
    /// A triangle from each three.
    #[default]
    Triangles,
    /// A line from each two.
    Lines,
    /// A point from each. The vertex shader must write the point size.
    Points,
}
