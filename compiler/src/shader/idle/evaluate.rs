//! Evaluates the graph of scalars for one frame's uniforms.

use std::ops::Range;

use super::{
    inputs::IdleInputs,
    node::{Binary, Id, LONGEST_SIDE, Node, Sign, Unary, Uniform},
    real::Real,
};

pub const MAX_STEPS: usize = 512;
/// A texel of a `unorm` format, with room for the rounding of a filter.
const UNIT: Real = Real::between(0.0, 1.001);

/// What a node is for every invocation of a pass. It fits a register, which the common tests never leave.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Unknown,
    Bool(bool),
    Int(u32),
    /// The bits of a uniform or a literal that is finite and not denormal.
    Plain(u32),
    /// Any other float, which the evaluator keeps under this node.
    Real(Id),
    Texel {
        slot: u8,
        component: u8,
    },
}

/// A node, with the index of the author's test whose condition it is.
pub type Step = (Node, Option<u16>);

/// Evaluates up to `N` nodes on demand, each at most once.
pub struct Evaluator<'a, const N: usize> {
    steps: &'a [Step],
    /// What lies behind the gates among them.
    ranged: &'a [Step],
    inputs: &'a IdleInputs<'a>,
    values: [Option<Value>; N],
    /// Cleared only when a proof first needs it.
    reals: Option<[Option<Real>; N]>,
    /// The latest test that came out the same for every invocation, and how.
    pub last_test: Option<(u16, bool)>,
    /// The first test that did not.
    pub open_test: Option<u16>,
    pub has_read_camera: bool,
    pub has_read_frame: bool,
    /// Bytes that cover all that it has read of `material`.
    pub material_read: Range<usize>,
}

impl<'a, const N: usize> Evaluator<'a, N> {
    #[inline]
    pub fn new(steps: &'a [Step], ranged: &'a [Step], inputs: &'a IdleInputs<'a>) -> Self {
        Self {
            steps,
            ranged,
            inputs,
            values: [None; N],
            reals: None,
            last_test: None,
            open_test: None,
            has_read_camera: false,
            has_read_frame: false,
            material_read: 0..0,
        }
    }

    #[inline(always)]
    pub fn value(&mut self, id: Id) -> Value {
        match self.steps[id as usize].0 {
            Node::Int(value) => Value::Int(value),
            Node::Float(bits) => self.float(id, bits),
            Node::Load { uniform, is_float, offset, extra: None } => self.load(id, uniform, is_float, offset as usize),
            _ => self.values[id as usize].unwrap_or_else(|| self.compute(id)),
        }
    }

    #[inline(always)]
    pub fn real(&self, value: Value) -> Option<Real> {
        match value {
            Value::Plain(bits) => Some(Real::plain(f32::from_bits(bits))),
            Value::Texel { slot, .. } => self.unit(slot),
            Value::Real(id) => self.reals.as_ref()?[id as usize],
            _ => None,
        }
    }

    fn unit(&self, slot: u8) -> Option<Real> {
        (self.inputs.unit_slots >> slot & 1 == 1).then_some(UNIT)
    }

    #[inline(always)]
    fn load(&mut self, id: Id, uniform: Uniform, is_float: bool, offset: usize) -> Value {
        self.has_read_camera |= matches!(uniform, Uniform::Camera);
        self.has_read_frame |= matches!(uniform, Uniform::Frame);
        let bytes = match uniform {
            Uniform::Material => self.inputs.material,
            Uniform::Camera => self.inputs.camera,
            Uniform::Frame => self.inputs.frame,
        };
        let Some(word) = bytes.get(offset..).and_then(<[u8]>::first_chunk) else { return Value::Unknown };
        if matches!(uniform, Uniform::Material) {
            self.note_read(offset..offset + word.len());
        }
        let bits = u32::from_ne_bytes(*word);
        if is_float { self.float(id, bits) } else { Value::Int(bits) }
    }

    #[inline(always)]
    fn note_read(&mut self, read: Range<usize>) {
        let Range { start, end } = self.material_read;
        self.material_read = if end == 0 { read.start } else { start.min(read.start) }..end.max(read.end);
    }

    #[inline(always)]
    fn float(&mut self, id: Id, bits: u32) -> Value {
        let value = f32::from_bits(bits);
        // A comparison with 0.0 would take a denormal for zero on a thread that flushes them.
        if bits << 1 == 0 || value.is_normal() { Value::Plain(bits) } else { self.keep(id, Real::abnormal(value)) }
    }

    #[inline(never)]
    fn keep(&mut self, id: Id, real: Option<Real>) -> Value {
        if real.is_none() {
            return Value::Unknown;
        }
        self.reals.get_or_insert_with(|| std::array::from_fn(|_| None))[id as usize] = real;
        Value::Real(id)
    }

    fn compute(&mut self, id: Id) -> Value {
        let (node, test) = self.steps[id as usize];
        let value = match node {
            Node::Bool(value) => Value::Bool(value),
            Node::Texel { slot, component } => Value::Texel { slot, component },
            Node::Load { uniform, is_float, offset, extra: Some(extra) } => match self.value(extra) {
                Value::Int(extra) => self.load(id, uniform, is_float, offset as usize + extra as usize),
                _ => Value::Unknown,
            },
            Node::And(a, b) => self.connect(a, b, false),
            Node::Or(a, b) => self.connect(a, b, true),
            Node::Select(condition, a, b) => match self.value(condition) {
                Value::Bool(condition) => self.value(if condition { a } else { b }),
                _ => self.either(id, a, b),
            },
            Node::Unary(op, a) => match (op, self.value(a)) {
                (Unary::Not, Value::Bool(value)) => Value::Bool(!value),
                (_, value) => self.unary(id, op, value).unwrap_or(Value::Unknown),
            },
            Node::Binary(op, a, b) => match (op, self.value(a), self.value(b)) {
                (Binary::Less(_), Value::Plain(a), Value::Plain(b)) => {
                    Value::Bool(f32::from_bits(a) < f32::from_bits(b))
                }
                (Binary::Equal, Value::Plain(a), Value::Plain(b)) => {
                    Value::Bool(f32::from_bits(a) == f32::from_bits(b))
                }
                (_, Value::Int(a), Value::Int(b)) => on_integers(op, a, b).unwrap_or(Value::Unknown),
                (Binary::Equal, Value::Bool(a), Value::Bool(b)) => Value::Bool(a == b),
                (_, a, b) => self.on_floats(id, op, a, b).unwrap_or(Value::Unknown),
            },
            Node::Gated { gate, value } if self.value(gate) == Value::Bool(true) => self.behind_gate(id, value),
            Node::Position(_) | Node::Within(..) | Node::Sample { .. } => self.range(id, node),
            _ => Value::Unknown,
        };
        match (test, value) {
            (None, _) => {}
            (Some(test), Value::Bool(outcome)) => self.last_test = Some((test, outcome)),
            _ => self.open_test = self.open_test.or(test),
        }
        self.values[id as usize] = Some(value);
        value
    }

    #[inline(never)]
    fn behind_gate(&mut self, id: Id, ranged: Id) -> Value {
        let mut inner = Evaluator::<MAX_STEPS>::new(self.ranged, &[], self.inputs);
        let value = inner.value(ranged);
        self.has_read_camera |= inner.has_read_camera;
        self.has_read_frame |= inner.has_read_frame;
        if !inner.material_read.is_empty() {
            self.note_read(inner.material_read.clone());
        }
        if let Value::Bool(_) = value { value } else { self.keep(id, inner.real(value)) }
    }

    #[inline(never)]
    fn range(&mut self, id: Id, node: Node) -> Value {
        let range = match node {
            Node::Within(low, high) => Some(Real::between(f32::from_bits(low), f32::from_bits(high))),
            // A filter's weights are NaN if its coordinates are.
            Node::Sample { slot, at } => self.unit(slot).filter(|_| self.value(at) != Value::Unknown),
            _ => Some(Real::between(0.0, LONGEST_SIDE)),
        };
        self.keep(id, range)
    }

    /// `and` or `or`: either operand settles it by being `decisive`, whatever the other is.
    #[inline(always)]
    fn connect(&mut self, a: Id, b: Id, decisive: bool) -> Value {
        let first = self.value(a);
        if first == Value::Bool(decisive) {
            return first;
        }
        let second = self.value(b);
        if second == Value::Bool(decisive) || second == first { second } else { Value::Unknown }
    }

    #[inline(never)]
    fn either(&mut self, id: Id, a: Id, b: Id) -> Value {
        let (a, b) = (self.value(a), self.value(b));
        if a == b { a } else { self.keep(id, self.real(a).zip(self.real(b)).map(|(a, b)| a.either(b))) }
    }

    #[inline(never)]
    fn unary(&mut self, id: Id, op: Unary, value: Value) -> Option<Value> {
        let real = match (op, value) {
            (Unary::Not, Value::Int(value)) => return Some(Value::Int(!value)),
            (Unary::Negate, Value::Int(value)) => return Some(Value::Int(value.wrapping_neg())),
            (Unary::ToInt(sign), _) => {
                let whole = self.real(value)?.truncated()? as i64;
                return (sign.widen(whole as u32) == whole).then_some(Value::Int(whole as u32));
            }
            (Unary::ToFloat(sign), Value::Int(value)) => Real::from_integer(sign.widen(value) as f64),
            (Unary::Negate, _) => self.real(value).map(Real::negate),
            (Unary::Floor, _) => self.real(value).map(Real::floor),
            (Unary::Sqrt, _) => self.real(value)?.sqrt(),
            (Unary::Length, _) => self.real(value)?.max(Real::plain(0.0)).sqrt(),
            (Unary::Log2, _) => self.real(value)?.log2(),
            (Unary::Exp2, _) => self.real(value)?.exp2(),
            (Unary::Sin, _) => self.real(value)?.sine(0.0),
            (Unary::Cos, _) => self.real(value)?.sine(std::f64::consts::FRAC_PI_2),
            _ => None,
        };
        Some(self.keep(id, real))
    }

    #[inline(never)]
    fn on_floats(&mut self, id: Id, op: Binary, a: Value, b: Value) -> Option<Value> {
        let (a, b) = (self.real(a)?, self.real(b)?);
        let real = match op {
            Binary::Less(_) => return a.less(b).map(Value::Bool),
            Binary::Equal => return a.equal(b).map(Value::Bool),
            Binary::Add => a.add(b),
            Binary::Multiply => a.multiply(b),
            Binary::Divide(_) => a.divide(b),
            Binary::Power => a.power(b),
            Binary::Min(_) => Some(a.min(b)),
            Binary::Max(_) => Some(a.max(b)),
            _ => None,
        };
        Some(self.keep(id, real))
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
        Binary::Power => return None,
        Binary::BitAnd => a & b,
        Binary::BitOr => a | b,
        Binary::BitXor => a ^ b,
        Binary::ShiftLeft => a.checked_shl(b)?,
        Binary::ShiftRight(sign) => (b < 32).then(|| (sign.widen(a) >> b) as u32)?,
    }))
}
