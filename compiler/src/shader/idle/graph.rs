//! Builds the graph of scalars, sharing equal nodes and folding what is known already.

use std::rc::Rc;

use naga::{Handle, Type};
use rustc_hash::FxHashMap;

use super::node::{Binary, Id, LONGEST_SIDE, Node, Sign, Unary, Uniform};

/// Stands for any number of different values, so two of these are not known to be equal.
pub const UNKNOWN: Id = 0;
pub const FALSE: Id = 1;
pub const TRUE: Id = 2;

/// What an expression is, in terms of nodes.
#[derive(Clone, PartialEq)]
pub enum Symbol {
    /// A scalar, or anything at all if it is [`UNKNOWN`].
    Scalar(Id),
    /// The components, columns, elements or members of a value.
    List(Rc<[Symbol]>),
    /// An array or struct in a uniform. It cannot change, so a pointer to it is as good as its value.
    Uniform { uniform: Uniform, ty: Handle<Type>, offset: u32, extra: Option<Id> },
    /// A pointer into a tracked variable. A step is absent where its index is not a constant.
    Variable { index: usize, path: Vec<Option<usize>> },
    /// A pointer into workgroup memory, which nothing sees once the pass is over.
    Workgroup,
    /// A plain 2D texture in this slot.
    Texture(u8),
}

pub const OPAQUE: Symbol = Symbol::Scalar(UNKNOWN);

impl Symbol {
    /// A part of a list. A scalar stands for each of its parts, as it does beside a vector.
    pub fn part(&self, index: usize) -> Self {
        match self {
            Self::List(parts) => parts.get(index).cloned().unwrap_or(OPAQUE),
            Self::Scalar(_) => self.clone(),
            _ => OPAQUE,
        }
    }

    pub fn parts(&self) -> Option<&[Self]> {
        if let Self::List(parts) = self { Some(parts) } else { None }
    }

    pub fn id(&self) -> Id {
        if let Self::Scalar(id) = self { *id } else { UNKNOWN }
    }

    /// The components of a vector, or a scalar by itself.
    pub fn ids(&self) -> Vec<Id> {
        self.parts().map_or_else(|| vec![self.id()], |parts| parts.iter().map(Self::id).collect())
    }
}

pub struct Graph {
    pub nodes: Vec<Node>,
    ids: FxHashMap<Node, Id>,
    /// For each node, whether it is a number that differs between pixels and is not behind a gate.
    ranged: Vec<bool>,
    /// What [`Graph::gated`] and its gates have come to so far.
    pub gated: FxHashMap<Id, Id>,
    pub flat: FxHashMap<(Id, u8), Id>,
    /// The offset of the last float of `material` to scale something that differs between pixels.
    pub last_factor: Option<u32>,
}

impl Graph {
    pub fn new() -> Self {
        let nodes = vec![Node::Unknown, Node::Bool(false), Node::Bool(true)];
        let (ranged, gated, flat) = (vec![false; nodes.len()], FxHashMap::default(), FxHashMap::default());
        Self { ids: nodes.iter().copied().zip(0..).collect(), nodes, ranged, gated, flat, last_factor: None }
    }

    pub fn node(&self, id: Id) -> Node {
        self.nodes[id as usize]
    }

    pub fn add(&mut self, node: Node) -> Id {
        *self.ids.entry(node).or_insert_with(|| {
            let is_ranged = |id: Id| self.ranged[id as usize];
            self.ranged.push(match node {
                Node::Position(_) | Node::Texel { .. } | Node::Sample { .. } | Node::Within(..) => true,
                Node::Unary(_, a) => is_ranged(a),
                Node::Binary(_, a, b) | Node::Select(_, a, b) => is_ranged(a) || is_ranged(b),
                _ => false,
            });
            self.nodes.push(node);
            self.nodes.len() as Id - 1
        })
    }

    pub fn float(&mut self, value: f32) -> Id {
        self.add(Node::Float(value.to_bits()))
    }

    pub fn within(&mut self, low: f32, high: f32) -> Id {
        self.add(Node::Within(low.to_bits(), high.to_bits()))
    }

    pub fn is_ranged(&self, id: Id) -> bool {
        self.ranged[id as usize]
    }

    /// Integers that differ between pixels are not followed.
    fn is_opaque(&self, id: Id) -> bool {
        matches!(self.node(id), Node::Unknown | Node::Pixel(_) | Node::Side)
    }

    pub fn unary(&mut self, op: Unary, a: Id) -> Id {
        let varies = self.is_opaque(a) || self.is_ranged(a);
        match (op, self.node(a)) {
            (Unary::Not, Node::Bool(value)) => self.add(Node::Bool(!value)),
            (Unary::Floor, Node::Position(_)) => a,
            (Unary::ToInt(_), Node::Position(axis)) => self.add(Node::Pixel(axis)),
            (Unary::ToFloat(_), Node::Pixel(_)) => self.within(0.0, LONGEST_SIDE),
            (Unary::ToFloat(_), Node::Side) => self.within(1.0, LONGEST_SIDE),
            (Unary::ToFloat(Sign::Signed), _) if varies => self.within(i32::MIN as f32, i32::MAX as f32),
            (Unary::ToFloat(Sign::Unsigned), _) if varies => self.within(0.0, u32::MAX as f32),
            (Unary::ToInt(_), _) if varies => UNKNOWN,
            _ if self.is_opaque(a) => UNKNOWN,
            _ => self.add(Node::Unary(op, a)),
        }
    }

    pub fn binary(&mut self, op: Binary, a: Id, b: Id) -> Id {
        for (factor, other) in [(a, b), (b, a)] {
            if let Node::Load { uniform: Uniform::Material, is_float: true, offset, extra: None } = self.node(factor)
                && op == Binary::Multiply
                && (other == UNKNOWN || self.is_ranged(other))
            {
                self.last_factor = Some(offset);
            }
        }
        if self.is_opaque(a) || self.is_opaque(b) {
            return UNKNOWN;
        }
        let id = self.add(Node::Binary(op, a, b));
        if matches!(op, Binary::Less(_) | Binary::Equal) { self.gated(id) } else { id }
    }

    pub fn not(&mut self, a: Id) -> Id {
        self.unary(Unary::Not, a)
    }

    pub fn subtract(&mut self, a: Id, b: Id) -> Id {
        let negated = self.unary(Unary::Negate, b);
        self.binary(Binary::Add, a, negated)
    }

    /// No value that is known is a NaN, so this is the opposite of `b < a`.
    pub fn at_most(&mut self, sign: Sign, a: Id, b: Id) -> Id {
        let above = self.binary(Binary::Less(sign), b, a);
        self.not(above)
    }

    pub fn and(&mut self, a: Id, b: Id) -> Id {
        match (a, b) {
            (FALSE, _) | (_, FALSE) => FALSE,
            (TRUE, other) | (other, TRUE) => other,
            _ if a == b => a,
            _ => self.add(Node::And(a, b)),
        }
    }

    pub fn or(&mut self, a: Id, b: Id) -> Id {
        match (a, b) {
            (TRUE, _) | (_, TRUE) => TRUE,
            (FALSE, other) | (other, FALSE) => other,
            _ if a == b => a,
            _ => self.add(Node::Or(a, b)),
        }
    }

    pub fn select(&mut self, condition: Id, a: Id, b: Id) -> Id {
        match (condition, a, b) {
            (TRUE, ..) => a,
            (FALSE, ..) => b,
            _ if a == b => a,
            // These two are what `&&` and `||` become, and are settled by either side.
            (_, _, FALSE) => self.and(condition, a),
            (_, _, TRUE) => {
                let otherwise = match self.node(condition) {
                    Node::Unary(Unary::Not, opposite) => opposite,
                    _ => self.not(condition),
                };
                self.or(otherwise, a)
            }
            (UNKNOWN, UNKNOWN, _) | (UNKNOWN, _, UNKNOWN) => UNKNOWN,
            _ => self.add(Node::Select(condition, a, b)),
        }
    }

    /// Applies `op` to the matching scalars of its operands.
    pub fn each<const N: usize>(&mut self, operands: [&Symbol; N], op: &impl Fn(&mut Self, [Id; N]) -> Id) -> Symbol {
        match operands.iter().find_map(|operand| operand.parts()) {
            Some(parts) => Symbol::List(
                (0..parts.len()).map(|index| self.each(operands.map(|it| it.part(index)).each_ref(), op)).collect(),
            ),
            None => Symbol::Scalar(op(self, operands.map(Symbol::id))),
        }
    }

    /// `a` where `condition` holds, else `b`.
    pub fn choose(&mut self, condition: Id, a: &Symbol, b: &Symbol) -> Symbol {
        match condition {
            TRUE => a.clone(),
            FALSE => b.clone(),
            _ => self.each([a, b], &|graph, [a, b]| graph.select(condition, a, b)),
        }
    }
}
