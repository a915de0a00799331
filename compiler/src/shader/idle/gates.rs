//! Keeps the work on ranges away from the passes that are on.
//!
//! `material.strength * vignette(in.uv)` is zero at strength 0 if the vignette is finite, and showing that takes
//! following all of it. At any other strength that work would be wasted. So such a value is put behind a *gate*: a test
//! of uniforms alone that holds if the value could be the same for every pixel. Here it is `material.strength == 0.0`.

use super::{
    graph::{FALSE, Graph, TRUE, UNKNOWN},
    node::{Binary, Id, Node, Unary, Uniform},
};

/// How many operations other than products a gate looks through, on its way to a factor.
const DEEPEST_FACTOR: u8 = 5;

impl Graph {
    /// The same value, with whatever is ranged in it behind a gate. An unchanged texel stays as it is.
    pub fn gated(&mut self, id: Id) -> Id {
        if let Some(&known) = self.gated.get(&id) {
            return known;
        }
        let gated = match self.node(id) {
            _ if !self.is_ranged(id) => id,
            Node::Texel { .. } => id,
            Node::Select(condition, a, b) => {
                let (a, b) = (self.gated(a), self.gated(b));
                self.select(condition, a, b)
            }
            // One comparison is as quick as its gate would be.
            Node::Binary(Binary::Less(_), a, b) if self.is_plain(a) && self.is_plain(b) => self.gate(TRUE, id),
            _ => {
                let gate = self.may_be_flat(id, DEEPEST_FACTOR);
                self.gate(gate, id)
            }
        };
        self.gated.insert(id, gated);
        gated
    }

    fn gate(&mut self, gate: Id, value: Id) -> Id {
        if gate == FALSE { UNKNOWN } else { self.add(Node::Gated { gate, value }) }
    }

    fn is_plain(&self, id: Id) -> bool {
        matches!(self.node(id), Node::Within(..) | Node::Position(_) | Node::Load { .. })
    }

    /// Whether a value could be the same for every pixel.
    fn may_be_flat(&mut self, id: Id, depth: u8) -> Id {
        if !self.is_ranged(id) {
            return TRUE;
        }
        if let Some(&known) = self.flat.get(&(id, depth)) {
            return known;
        }
        let flat = match (self.node(id), depth.checked_sub(1)) {
            (Node::Binary(Binary::Multiply, a, b), _) => {
                let (a, b) = (self.may_be_zero(a, depth), self.may_be_zero(b, depth));
                self.or(a, b)
            }
            (Node::Binary(Binary::Divide(_), a, _), _) => self.may_be_zero(a, depth),
            (Node::Unary(Unary::Negate, a) | Node::Select(_, a, UNKNOWN), _) => self.may_be_flat(a, depth),
            (Node::Unary(Unary::Length, _), _) => FALSE,
            (Node::Unary(_, a), Some(depth)) => self.may_be_flat(a, depth),
            (Node::Binary(_, a, b), Some(depth)) => {
                let (a, b) = (self.may_be_flat(a, depth), self.may_be_flat(b, depth));
                self.and(a, b)
            }
            (Node::Select(condition, a, b), Some(depth)) => {
                let (a, b) = (self.may_be_flat(a, depth), self.may_be_flat(b, depth));
                self.select(condition, a, b)
            }
            _ => FALSE,
        };
        self.flat.insert((id, depth), flat);
        flat
    }

    fn may_be_zero(&mut self, id: Id, depth: u8) -> Id {
        match self.node(id) {
            _ if self.is_ranged(id) => self.may_be_flat(id, depth),
            // Reading the camera would make each verdict one camera's, for one frame.
            Node::Load { uniform: Uniform::Camera, .. } => FALSE,
            Node::Float(bits) => self.add(Node::Bool(bits << 1 == 0)),
            _ => {
                let zero = self.float(0.0);
                self.binary(Binary::Equal, id, zero)
            }
        }
    }
}
