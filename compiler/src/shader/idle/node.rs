//! The part of a shader that depends on uniforms alone, as a graph of scalars, and its evaluation.

use super::{IdleInputs, real::Real};

/// The index of a node. A node's operands come before it.
pub type Id = u32;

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
            Self::And(a, b) => Self::And(map(a), map(b)),
            Self::Or(a, b) => Self::Or(map(a), map(b)),
            Self::Select(condition, a, b) => Self::Select(map(condition), map(a), map(b)),
            Self::Unary(op, a) => Self::Unary(op, map(a)),
            Self::Binary(op, a, b) => Self::Binary(op, map(a), map(b)),
            leaf => leaf,
        }
    }
}

/// What a node is for every invocation of a pass.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Unknown,
    Bool(bool),
    Int(u32),
    Float(Real),
    Texel { slot: u8, component: u8 },
}

/// A node, with the index of the author's test whose condition it is.
pub type Step = (Node, Option<u16>);

/// Evaluates up to `N` nodes on demand, each at most once.
pub struct Evaluator<'a, const N: usize> {
    steps: &'a [Step],
    inputs: &'a IdleInputs<'a>,
    values: [Option<Value>; N],
    /// The latest test that came out the same for every invocation, and how.
    pub last_test: Option<(u16, bool)>,
    /// The first test that did not.
    pub open_test: Option<u16>,
}

impl<'a, const N: usize> Evaluator<'a, N> {
    pub fn new(steps: &'a [Step], inputs: &'a IdleInputs<'a>) -> Self {
        Self { steps, inputs, values: [None; N], last_test: None, open_test: None }
    }

    pub fn value(&mut self, id: Id) -> Value {
        if let Some(value) = self.values[id as usize] {
            return value;
        }
        let (node, test) = self.steps[id as usize];
        let value = self.evaluate(node).unwrap_or(Value::Unknown);
        match (test, value) {
            (Some(test), Value::Bool(outcome)) => self.last_test = Some((test, outcome)),
            (test, _) => self.open_test = self.open_test.or(test),
        }
        self.values[id as usize] = Some(value);
        value
    }

    #[inline]
    fn evaluate(&mut self, node: Node) -> Option<Value> {
        Some(match node {
            Node::Unknown | Node::Position(_) | Node::Pixel(_) => Value::Unknown,
            Node::Bool(value) => Value::Bool(value),
            Node::Int(value) => Value::Int(value),
            Node::Float(bits) => Value::Float(Real::given(f32::from_bits(bits))?),
            Node::Texel { slot, component } => Value::Texel { slot, component },
            Node::Load { uniform, is_float, offset, extra } => {
                let Value::Int(extra) = extra.map_or(Value::Int(0), |extra| self.value(extra)) else { return None };
                let bytes = match uniform {
                    Uniform::Material => self.inputs.material,
                    Uniform::Camera => self.inputs.camera,
                    Uniform::Frame => self.inputs.frame,
                };
                let word = u32::from_ne_bytes(*bytes.get(offset as usize + extra as usize..)?.first_chunk()?);
                if is_float { Value::Float(Real::given(f32::from_bits(word))?) } else { Value::Int(word) }
            }
            Node::And(a, b) => self.connect(a, b, false),
            Node::Or(a, b) => self.connect(a, b, true),
            Node::Select(condition, a, b) => match self.value(condition) {
                Value::Bool(condition) => self.value(if condition { a } else { b }),
                _ => match (self.value(a), self.value(b)) {
                    (Value::Float(a), Value::Float(b)) => Value::Float(a.either(b)),
                    (a, b) => (a == b).then_some(a)?,
                },
            },
            Node::Unary(op, a) => unary(op, self.value(a))?,
            Node::Binary(op, a, b) => match (self.value(a), self.value(b)) {
                (Value::Float(a), Value::Float(b)) => on_floats(op, a, b)?,
                (Value::Int(a), Value::Int(b)) => on_integers(op, a, b)?,
                (Value::Bool(a), Value::Bool(b)) if op == Binary::Equal => Value::Bool(a == b),
                _ => Value::Unknown,
            },
        })
    }

    /// `and` or `or`: either operand settles it by being `decisive`, whatever the other is.
    fn connect(&mut self, a: Id, b: Id, decisive: bool) -> Value {
        let first = self.value(a);
        if first == Value::Bool(decisive) {
            return first;
        }
        let second = self.value(b);
        if second == Value::Bool(decisive) || second == first { second } else { Value::Unknown }
    }
}

impl Sign {
    fn widen(self, bits: u32) -> i64 {
        match self {
            Self::Signed => bits.cast_signed().into(),
            Self::Unsigned => bits.into(),
        }
    }
}

fn unary(op: Unary, value: Value) -> Option<Value> {
    Some(match (op, value) {
        (Unary::Not, Value::Bool(value)) => Value::Bool(!value),
        (Unary::Not, Value::Int(value)) => Value::Int(!value),
        (Unary::Negate, Value::Int(value)) => Value::Int(value.wrapping_neg()),
        (Unary::Negate, Value::Float(value)) => Value::Float(value.negate()),
        (Unary::Floor, Value::Float(value)) => Value::Float(value.floor()),
        (Unary::Sqrt, Value::Float(value)) => Value::Float(value.sqrt()?),
        (Unary::Exp2, Value::Float(value)) => Value::Float(value.exp2()?),
        (Unary::Sin, Value::Float(value)) => Value::Float(value.sine(0.0)?),
        (Unary::Cos, Value::Float(value)) => Value::Float(value.sine(std::f64::consts::FRAC_PI_2)?),
        (Unary::ToFloat(sign), Value::Int(value)) => Value::Float(Real::from_integer(sign.widen(value) as f64)?),
        (Unary::ToInt(sign), Value::Float(value)) => {
            let whole = value.truncated()? as i64;
            (sign.widen(whole as u32) == whole).then_some(Value::Int(whole as u32))?
        }
        _ => return None,
    })
}

#[inline]
fn on_floats(op: Binary, a: Real, b: Real) -> Option<Value> {
    Some(match op {
        Binary::Add => Value::Float(a.add(b)?),
        Binary::Multiply => Value::Float(a.multiply(b)?),
        Binary::Divide(_) => Value::Float(a.divide(b)?),
        Binary::Min(_) => Value::Float(a.min(b)),
        Binary::Max(_) => Value::Float(a.max(b)),
        Binary::Less(_) => Value::Bool(a.less(b)?),
        Binary::Equal => Value::Bool(a.equal(b)?),
        _ => return None,
    })
}

fn on_integers(op: Binary, a: u32, b: u32) -> Option<Value> {
    Some(Value::Int(match op {
        Binary::Less(sign) => return Some(Value::Bool(sign.widen(a) < sign.widen(b))),
        Binary::Equal => return Some(Value::Bool(a == b)),
        Binary::Add => a.wrapping_add(b),
        Binary::Multiply => a.wrapping_mul(b),
        Binary::Divide(sign) => sign.widen(a).checked_div(sign.widen(b))? as u32,
        // Vulkan leaves the remainder of negative numbers undefined.
        Binary::Remainder(sign) => a.checked_rem(b).filter(|_| sign.widen(a | b) >= 0)?,
        Binary::Min(sign) => sign.widen(a).min(sign.widen(b)) as u32,
        Binary::Max(sign) => sign.widen(a).max(sign.widen(b)) as u32,
        Binary::BitAnd => a & b,
        Binary::BitOr => a | b,
        Binary::BitXor => a ^ b,
        Binary::ShiftLeft => a.checked_shl(b)?,
        Binary::ShiftRight(sign) => (b < 32).then(|| (sign.widen(a) >> b) as u32)?,
    }))
}
