//! The part of a shader that follows from its uniforms, as a graph of scalars.

/// The index of a node. A node's operands come before it.
pub type Id = u32;

/// No device has an image with a longer side.
pub const LONGEST_SIDE: f32 = 65_536.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Uniform {
    Material,
    Camera,
    Frame,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// Differs between invocations, or is beyond the proof.
    Unknown,
    Bool(bool),
    Int(u32),
    /// The bits of an `f32`.
    Float(u32),
    /// The word that lies `offset` plus the value of `extra` bytes into a uniform.
    Load {
        uniform: Uniform,
        is_float: bool,
        offset: u32,
        extra: Option<Id>,
    },
    /// This pixel's x or y, as a float within the pixel.
    Position(u8),
    /// The same as an integer.
    Pixel(u8),
    /// One component of this pixel's texel in a slot's first mip.
    Texel {
        slot: u8,
        component: u8,
    },
    /// A component of any other texel of a slot, or a blend of some. `at` is finite if the coordinates are.
    Sample {
        slot: u8,
        at: Id,
    },
    /// Some float between the two with these bits. Two of these are not known to be equal.
    Within(u32, u32),
    /// The width or height of some texture.
    Side,
    /// `value` if `gate` holds, and else unknown.
    Gated {
        gate: Id,
        value: Id,
    },
    And(Id, Id),
    Or(Id, Id),
    Select(Id, Id, Id),
    Unary(Unary, Id),
    Binary(Binary, Id, Id),
}

/// How the bits of integer operands are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sign {
    Signed,
    Unsigned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Not,
    Negate,
    Floor,
    Sqrt,
    /// The square root of a sum of squares.
    Length,
    Log2,
    Exp2,
    Sin,
    Cos,
    ToFloat(Sign),
    ToInt(Sign),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Multiply,
    Divide(Sign),
    Remainder(Sign),
    Power,
    Min(Sign),
    Max(Sign),
    Less(Sign),
    Equal,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight(Sign),
}

impl Node {
    /// The same node with `map` applied to each operand.
    pub fn map(self, mut map: impl FnMut(Id) -> Id) -> Self {
        match self {
            Self::Load { uniform, is_float, offset, extra } => {
                Self::Load { uniform, is_float, offset, extra: extra.map(map) }
            }
            Self::Sample { slot, at } => Self::Sample { slot, at: map(at) },
            Self::Gated { gate, value } => Self::Gated { gate: map(gate), value: map(value) },
            Self::And(a, b) => Self::And(map(a), map(b)),
            Self::Or(a, b) => Self::Or(map(a), map(b)),
            Self::Select(condition, a, b) => Self::Select(map(condition), map(a), map(b)),
            Self::Unary(op, a) => Self::Unary(op, map(a)),
            Self::Binary(op, a, b) => Self::Binary(op, map(a), map(b)),
            leaf => leaf,
        }
    }
}
