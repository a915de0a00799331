//! Copies what the endings of a shader depend on into a proof, in the order that it is evaluated in.

use framewright_schema::Location;
use naga::{Function, TypeInner, valid::FunctionInfo};
use rustc_hash::FxHashMap;

use super::{
    evaluate::MAX_STEPS,
    extract::{Ending, Extractor, Obstacle},
    graph::{Symbol, TRUE, UNKNOWN},
    node::{Id, Node, Uniform},
    proof::{Exit, IdleProof, Outcome},
};
use crate::shader::{Resource, checked::Checked};

const MAX_EXITS: usize = 64;

impl IdleProof {
    pub(in crate::shader) fn extract(checked: &Checked, function: &Function, info: &FunctionInfo) -> Self {
        let is_fragment = checked.module.entry_points.iter().any(|entry| entry.stage == naga::ShaderStage::Fragment);
        let mut extractor = Extractor::run(checked, function, info, is_fragment);
        let exits = std::mem::take(&mut extractor.exits);
        let proof = Self { switch: switch(&extractor), is_compute: !is_fragment, ..Self::default() };
        let mut packer = Packer { extractor, proof, packed: FxHashMap::default(), ranged: FxHashMap::default() };
        for exit in exits {
            let outcome = match &exit.ending {
                Ending::Discard => Outcome::Discard,
                Ending::Blocked(obstacle) => Outcome::Blocked(*obstacle),
                Ending::Return(None) => Outcome::Return(Vec::new()),
                Ending::Return(Some(value)) => colors(&mut packer.extractor, function, value),
            };
            if !packer.add(exit.guard, outcome, checked.linked.locate([exit.span])) {
                break;
            }
        }
        let mut proof = packer.proof;
        let mut nodes = proof.steps.iter().chain(&proof.ranged).map(|(node, _)| node);
        proof.reads_camera = nodes.any(|node| matches!(node, Node::Load { uniform: Uniform::Camera, .. }));
        proof
    }
}

/// The name of the last property that scales something which differs between pixels.
fn switch(extractor: &Extractor) -> Option<String> {
    let (module, offset) = (&extractor.checked.module, extractor.graph.last_factor?);
    let mut globals = module.global_variables.iter();
    let (_, material) = globals.find(|(global, _)| extractor.checked.resource(*global) == Some(Resource::Material))?;
    let TypeInner::Struct { members, .. } = &module.types[material.ty].inner else { return None };
    let member = members.iter().find(|member| member.offset == offset)?;
    member.name.clone().filter(|_| matches!(module.types[member.ty].inner, TypeInner::Scalar(_)))
}

/// Splits a returned value into outputs, by location.
fn colors(extractor: &mut Extractor, function: &Function, value: &Symbol) -> Outcome {
    let mut components = |color: &Symbol| {
        let ids = color.ids();
        std::array::from_fn(|index| ids.get(index).map_or(UNKNOWN, |&id| extractor.graph.gated(id)))
    };
    let mut colors: Vec<(u32, [Id; 4])> =
        match function.result.as_ref().map(|result| &extractor.checked.module.types[result.ty].inner) {
            Some(TypeInner::Struct { members, .. }) => (members.iter().enumerate())
                .filter_map(|(index, member)| match member.binding {
                    Some(naga::Binding::Location { location, .. }) => Some((location, components(&value.part(index)))),
                    _ => None,
                })
                .collect(),
            _ => vec![(0, components(value))],
        };
    colors.sort_unstable();
    // Every blend needs to know the first component or the last.
    if colors.first().is_some_and(|(_, color)| color[0] == UNKNOWN && color[3] == UNKNOWN) {
        return Outcome::Blocked(Obstacle::Color);
    }
    Outcome::Return(colors.into_iter().map(|(_, color)| color).collect())
}

struct Packer<'a> {
    extractor: Extractor<'a>,
    proof: IdleProof,
    /// Where each node is among the proof's steps, and among its ranged ones.
    packed: FxHashMap<Id, Id>,
    ranged: FxHashMap<Id, Id>,
}

impl Packer<'_> {
    /// Adds an exit, and says whether later ones could matter.
    fn add(&mut self, guard: Id, mut outcome: Outcome, location: Location) -> bool {
        let (steps, mut is_last) = (self.proof.steps.len(), false);
        let mut packed_guard = self.pack(guard);
        if let Outcome::Return(colors) = &mut outcome {
            colors.iter_mut().flatten().for_each(|id| *id = self.pack(*id));
        }
        if self.proof.steps.len() >= MAX_STEPS || self.proof.exits.len() == MAX_EXITS {
            self.proof.steps.truncate(steps);
            self.proof.steps.push((Node::Unknown, None));
            (packed_guard, outcome, is_last) = (steps as Id, Outcome::Blocked(Obstacle::Length), true);
        }
        match outcome {
            Outcome::Blocked(_) => is_last |= guard == UNKNOWN || guard == TRUE,
            _ => self.proof.is_possible = true,
        }
        // Harmless endings that only some pixels take cannot outweigh one that the others certainly may.
        let is_open = |exit: &Exit| self.proof.steps[exit.guard as usize].0 == Node::Unknown;
        if is_last && self.proof.exits.iter().all(is_open) {
            self.proof.is_possible = false;
        }
        self.proof.exits.push(Exit { guard: packed_guard, outcome, location });
        !is_last
    }

    fn pack(&mut self, id: Id) -> Id {
        if let Some(&packed) = self.packed.get(&id) {
            return packed;
        }
        let node = match self.extractor.graph.node(id) {
            Node::Gated { gate, value } => match self.pack_ranged(value) {
                value if value as usize >= MAX_STEPS => Node::Unknown,
                value => Node::Gated { gate: self.pack(gate), value },
            },
            node => node.map(|operand| self.pack(operand)),
        };
        let linked = self.extractor.checked.linked;
        let test = self.extractor.tests.get(&id).filter(|span| id > TRUE && linked.is_authored(**span));
        let test = test.filter(|_| self.proof.steps.len() < MAX_STEPS).map(|&span| {
            self.proof.tests.push((linked.quote(span), linked.locate([span])));
            self.proof.tests.len() as u16 - 1
        });
        let packed = self.proof.steps.len() as Id;
        self.proof.steps.push((node, test));
        self.packed.insert(id, packed);
        packed
    }

    /// What lies behind one gate needs no other. A node that does not fit gets an id past the limit.
    fn pack_ranged(&mut self, id: Id) -> Id {
        if let Some(&packed) = self.ranged.get(&id) {
            return packed;
        }
        let packed = match self.extractor.graph.node(id) {
            Node::Gated { value, .. } => self.pack_ranged(value),
            node => {
                let node = node.map(|operand| self.pack_ranged(operand));
                let packed = self.proof.ranged.len();
                self.proof.ranged.extend((packed < MAX_STEPS).then_some((node, None)));
                packed as Id
            }
        };
        self.ranged.insert(id, packed);
        packed
    }
}
