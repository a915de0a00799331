//! WGSL's operators and functions, in terms of the few operations that the proof evaluates.

use naga::{BinaryOperator as Operator, MathFunction as Function, ScalarKind};

use super::{
    graph::{Graph, OPAQUE, Symbol, UNKNOWN},
    node::{Binary, Id, Node, Sign, Unary},
};

fn sign_of(kind: ScalarKind) -> Sign {
    if kind == ScalarKind::Uint { Sign::Unsigned } else { Sign::Signed }
}

impl Graph {
    /// A binary operator on two scalars, of which the first is of this `kind`.
    pub fn operator(&mut self, op: Operator, kind: ScalarKind, a: Id, b: Id) -> Id {
        let sign = sign_of(kind);
        match op {
            Operator::And | Operator::LogicalAnd if kind == ScalarKind::Bool => self.and(a, b),
            Operator::InclusiveOr | Operator::LogicalOr if kind == ScalarKind::Bool => self.or(a, b),
            Operator::Add => self.binary(Binary::Add, a, b),
            Operator::Subtract => self.subtract(a, b),
            Operator::Multiply => self.binary(Binary::Multiply, a, b),
            Operator::Divide => self.binary(Binary::Divide(sign), a, b),
            Operator::Modulo if kind == ScalarKind::Float => {
                let quotient = self.binary(Binary::Divide(sign), a, b);
                let whole = self.nearby_whole(quotient);
                let taken = self.binary(Binary::Multiply, whole, b);
                self.subtract(a, taken)
            }
            Operator::Modulo => self.binary(Binary::Remainder(sign), a, b),
            Operator::Equal => self.binary(Binary::Equal, a, b),
            Operator::NotEqual => {
                let equal = self.binary(Binary::Equal, a, b);
                self.not(equal)
            }
            Operator::Less => self.binary(Binary::Less(sign), a, b),
            Operator::Greater => self.binary(Binary::Less(sign), b, a),
            Operator::LessEqual => self.at_most(sign, a, b),
            Operator::GreaterEqual => self.at_most(sign, b, a),
            Operator::And | Operator::LogicalAnd => self.binary(Binary::BitAnd, a, b),
            Operator::InclusiveOr | Operator::LogicalOr => self.binary(Binary::BitOr, a, b),
            Operator::ExclusiveOr => self.binary(Binary::BitXor, a, b),
            Operator::ShiftLeft => self.binary(Binary::ShiftLeft, a, b),
            Operator::ShiftRight => self.binary(Binary::ShiftRight(sign), a, b),
        }
    }

    /// The constant 0 or 1 of some kind.
    pub fn unit(&mut self, kind: ScalarKind, one: bool) -> Id {
        match kind {
            ScalarKind::Bool => self.add(Node::Bool(one)),
            ScalarKind::Float => self.float(one.into()),
            _ => self.add(Node::Int(one.into())),
        }
    }

    pub fn convert(&mut self, from: ScalarKind, to: ScalarKind, a: Id) -> Id {
        match (from, to) {
            _ if from == to => a,
            (ScalarKind::Bool, _) => {
                let [zero, one] = [false, true].map(|one| self.unit(to, one));
                self.select(a, one, zero)
            }
            (_, ScalarKind::Bool) => {
                let zero = self.unit(from, false);
                self.operator(Operator::NotEqual, from, a, zero)
            }
            (ScalarKind::Float, _) => self.unary(Unary::ToInt(sign_of(to)), a),
            (_, ScalarKind::Float) => self.unary(Unary::ToFloat(sign_of(from)), a),
            _ => a,
        }
    }

    fn ceiling(&mut self, a: Id) -> Id {
        let negated = self.unary(Unary::Negate, a);
        let floor = self.unary(Unary::Floor, negated);
        self.unary(Unary::Negate, floor)
    }

    /// `a`, rounded one way or the other.
    fn nearby_whole(&mut self, a: Id) -> Id {
        let (below, above) = (self.unary(Unary::Floor, a), self.ceiling(a));
        self.select(UNKNOWN, below, above)
    }

    pub fn dot(&mut self, a: &Symbol, b: &Symbol) -> Id {
        let products = self.each([a, b], &|graph, [a, b]| graph.binary(Binary::Multiply, a, b));
        products.ids().into_iter().reduce(|sum, term| self.binary(Binary::Add, sum, term)).unwrap_or(UNKNOWN)
    }

    /// A matrix, as a list of columns, times a vector.
    pub fn transform(&mut self, matrix: &Symbol, vector: &Symbol) -> Symbol {
        let columns = matrix.parts().unwrap_or_default().iter().enumerate();
        let sum = columns.fold(None, |sum: Option<Symbol>, (index, column)| {
            let term = self.each([column, &vector.part(index)], &|graph, [a, b]| graph.binary(Binary::Multiply, a, b));
            Some(match sum {
                Some(sum) => self.each([&sum, &term], &|graph, [a, b]| graph.binary(Binary::Add, a, b)),
                None => term,
            })
        });
        sum.unwrap_or(OPAQUE)
    }

    /// A built-in function whose first argument is of this `kind`.
    pub fn function(&mut self, function: Function, kind: ScalarKind, [a, b, c]: [&Symbol; 3]) -> Symbol {
        match function {
            Function::Dot => Symbol::Scalar(self.dot(a, b)),
            Function::Length => {
                let squared = self.dot(a, a);
                Symbol::Scalar(self.unary(Unary::Length, squared))
            }
            Function::Distance => {
                let offset = self.each([a, b], &|graph, [a, b]| graph.subtract(a, b));
                self.function(Function::Length, kind, [&offset, b, c])
            }
            Function::Normalize => {
                let length = self.function(Function::Length, kind, [a, b, c]);
                self.each([a, &length], &|graph, [a, b]| graph.operator(Operator::Divide, kind, a, b))
            }
            _ if Self::new().on_scalars(function, kind, [UNKNOWN; 3]).is_none() => OPAQUE,
            _ => {
                self.each([a, b, c], &|graph, arguments| graph.on_scalars(function, kind, arguments).unwrap_or(UNKNOWN))
            }
        }
    }

    /// Gives `None` for a function that the proof does not follow.
    fn on_scalars(&mut self, function: Function, kind: ScalarKind, [a, b, c]: [Id; 3]) -> Option<Id> {
        let sign = sign_of(kind);
        let [zero, one] = [false, true].map(|one| self.unit(kind, one));
        let multiply = |graph: &mut Self, a, b| graph.binary(Binary::Multiply, a, b);
        Some(match function {
            Function::Min => self.binary(Binary::Min(sign), a, b),
            Function::Max => self.binary(Binary::Max(sign), a, b),
            Function::Floor => self.unary(Unary::Floor, a),
            Function::Sqrt => self.unary(Unary::Sqrt, a),
            Function::Exp2 => self.unary(Unary::Exp2, a),
            Function::Log2 => self.unary(Unary::Log2, a),
            Function::Pow => self.binary(Binary::Power, a, b),
            Function::Sin => self.unary(Unary::Sin, a),
            Function::Cos => self.unary(Unary::Cos, a),
            Function::Abs if kind == ScalarKind::Uint => self.binary(Binary::Max(sign), a, a),
            Function::Abs => {
                let negated = self.unary(Unary::Negate, a);
                self.binary(Binary::Max(sign), a, negated)
            }
            Function::Saturate => self.on_scalars(Function::Clamp, kind, [a, zero, one])?,
            Function::Clamp => {
                let raised = self.binary(Binary::Max(sign), a, b);
                let (clamped, is_defined) = (self.binary(Binary::Min(sign), raised, c), self.at_most(sign, b, c));
                self.select(is_defined, clamped, UNKNOWN)
            }
            Function::Ceil => self.ceiling(a),
            Function::Round | Function::Trunc => self.nearby_whole(a),
            Function::InverseSqrt => {
                let root = self.unary(Unary::Sqrt, a);
                self.binary(Binary::Divide(sign), one, root)
            }
            Function::Fract => {
                let floor = self.unary(Unary::Floor, a);
                let fraction = self.subtract(a, floor);
                self.on_scalars(Function::Saturate, kind, [fraction; 3])?
            }
            Function::Exp => {
                let factor = self.float(std::f32::consts::LOG2_E);
                let exponent = multiply(self, a, factor);
                self.unary(Unary::Exp2, exponent)
            }
            Function::Step => {
                let is_below = self.binary(Binary::Less(sign), b, a);
                self.select(is_below, zero, one)
            }
            Function::Fma => {
                let product = multiply(self, a, b);
                self.binary(Binary::Add, product, c)
            }
            // Multiplied out, this has all the terms of `a * (1 - c) + b * c`, so it covers both ways.
            Function::Mix => {
                let span = self.subtract(b, a);
                self.on_scalars(Function::Fma, kind, [span, c, a])?
            }
            Function::SmoothStep => {
                let (along, width) = (self.subtract(c, a), self.subtract(b, a));
                let ratio = self.binary(Binary::Divide(sign), along, width);
                let t = self.on_scalars(Function::Saturate, kind, [ratio; 3])?;
                let [minus_two, three] = [-2.0, 3.0].map(|value| self.float(value));
                let (square, slope) =
                    (multiply(self, t, t), self.on_scalars(Function::Fma, kind, [minus_two, t, three])?);
                let (curve, is_defined) = (multiply(self, square, slope), self.binary(Binary::Less(sign), a, b));
                self.select(is_defined, curve, UNKNOWN)
            }
            _ => return None,
        })
    }
}
