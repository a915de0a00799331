//! Proves from a frame's uniforms that a pass changes nothing.
//!
//! Compiling lists each way that an invocation can end, with the condition that leads there. A pass is idle if every
//! ending that cannot be ruled out is harmless.

mod evaluate;
mod expression;
mod extract;
mod graph;
mod inputs;
mod math;
mod node;
mod real;

use std::ops::Range;

use framewright_schema::{Blend, Location};
use naga::{Function, TypeInner, valid::FunctionInfo};
use rustc_hash::FxHashMap;

use super::checked::Checked;
use evaluate::{Evaluator, Step, Value};
use extract::{Ending, Extractor, Obstacle};
use graph::{Symbol, TRUE, UNKNOWN};
pub use inputs::{IdleInputs, IdleOutput};
use node::{Id, Node, Uniform};
use real::Real;

const MAX_STEPS: usize = 512;
const MAX_EXITS: usize = 64;

/// What the proof found. [`IdleProof::explain`] puts it in words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Verdict {
    obstacle: Option<Obstacle>,
    exit: u8,
    /// The test that led there and how it came out, or one that could have gone either way.
    test: Option<(u16, Option<bool>)>,
    read_camera: bool,
    read_frame: bool,
}

impl Verdict {
    /// Whether the pass is certain to change nothing.
    pub fn is_idle(self) -> bool {
        self.obstacle.is_none()
    }

    /// Whether the proof came this far without reading `camera`, so that any other camera gets the same.
    pub fn holds_for_any_camera(self) -> bool {
        !self.read_camera
    }

    /// Whether it read neither `camera` nor `frame`, so that it holds until the pass's properties or outputs change.
    pub fn is_lasting(self) -> bool {
        !self.read_camera && !self.read_frame
    }
}

/// What a shader does with uniforms alone, ready to be evaluated each frame without allocating.
#[derive(Clone, Debug, Default)]
pub struct IdleProof {
    steps: Vec<Step>,
    exits: Vec<Exit>,
    /// The text and place of each test.
    tests: Vec<(String, Location)>,
    reads_camera: bool,
    is_possible: bool,
}

#[derive(Clone, Debug)]
struct Exit {
    guard: Id,
    outcome: Outcome,
    location: Location,
}

#[derive(Clone, Debug)]
enum Outcome {
    Discard,
    /// The components of each output.
    Return(Vec<[Id; 4]>),
    Blocked(Obstacle),
}

impl IdleProof {
    /// Whether any values could make a pass idle. If not, there is no need to evaluate it.
    pub fn is_possible(&self) -> bool {
        self.is_possible
    }

    /// Whether the verdict can differ between cameras whose targets are alike.
    pub fn reads_camera(&self) -> bool {
        self.reads_camera
    }

    /// Decides whether a pass with these inputs changes nothing. When in doubt, it is not idle.
    pub fn evaluate(&self, inputs: &IdleInputs) -> Verdict {
        self.trace(inputs).0
    }

    /// [Evaluates](Self::evaluate), and also gives the part of `material` outside which no value mattered.
    pub fn trace(&self, inputs: &IdleInputs) -> (Verdict, Range<usize>) {
        // Most proofs are short, and clearing room for a long one would take longer than evaluating them.
        match self.steps.len() {
            ..=16 => self.evaluate_within::<16>(inputs),
            17..=64 => self.evaluate_within::<64>(inputs),
            _ => self.evaluate_within::<MAX_STEPS>(inputs),
        }
    }

    #[inline(never)]
    fn evaluate_within<const N: usize>(&self, inputs: &IdleInputs) -> (Verdict, Range<usize>) {
        let mut evaluator = Evaluator::<N>::new(&self.steps, inputs);
        let obstacle = self.exits.is_empty().then_some(Obstacle::Geometry);
        let mut verdict = Verdict { obstacle, exit: 0, test: None, read_camera: false, read_frame: false };
        for (exit, index) in self.exits.iter().zip(0..) {
            let guard = evaluator.value(exit.guard);
            if guard == Value::Bool(false) {
                continue;
            }
            verdict.exit = index;
            verdict.obstacle = match &exit.outcome {
                Outcome::Discard => None,
                Outcome::Blocked(obstacle) => Some(*obstacle),
                Outcome::Return(_) if inputs.writes_stencil => Some(Obstacle::Stencil),
                Outcome::Return(colors) => inputs.outputs.iter().enumerate().find_map(|(location, output)| {
                    let is_kept = colors.get(location).is_some_and(|color| output.is_kept_by(color, &mut evaluator));
                    (!is_kept).then_some(Obstacle::Color)
                }),
            };
            if verdict.obstacle.is_some() || guard == Value::Bool(true) {
                break;
            }
        }
        let open = evaluator.open_test.filter(|_| !verdict.is_idle()).map(|test| (test, None));
        let test = open.or(evaluator.last_test.map(|(test, outcome)| (test, Some(outcome))));
        let (read_camera, read_frame) = (evaluator.has_read_camera, evaluator.has_read_frame);
        (Verdict { test, read_camera, read_frame, ..verdict }, evaluator.material_read)
    }

    /// Puts `prefix` before each file's name in [`IdleProof::explain`], for a shader from another project.
    pub fn prefix_files(&mut self, prefix: &str) {
        let exits = self.exits.iter_mut().map(|exit| &mut exit.location);
        for location in exits.chain(self.tests.iter_mut().map(|(_, location)| location)) {
            location.file = format!("{prefix}{}", location.file).into();
        }
    }

    /// Names the test that made a pass idle, or says why that could not be proved.
    pub fn explain(&self, verdict: Verdict) -> String {
        let Some(exit) = self.exits.get(verdict.exit as usize) else {
            return "a surface shader is never proved idle".into();
        };
        let line = |location: &Location| Location { column: 0, ..location.clone() };
        let action = match (verdict.obstacle, &exit.outcome) {
            (None, Outcome::Discard) => "discards",
            (None, Outcome::Return(colors)) if colors.is_empty() => "returns with nothing written",
            (None, _) => "returns what leaves its target as it is",
            (Some(Obstacle::Color | Obstacle::Geometry), _) => "may return a colour that changes its target",
            (Some(Obstacle::Stencil), _) => "may keep a pixel, which writes the stencil,",
            (Some(Obstacle::Store), _) => "may write a buffer or texture",
            (Some(Obstacle::Loop), _) => "may reach a loop, which the proof does not follow,",
            (Some(Obstacle::Length), _) => "grows too long for the proof",
        };
        let cause = verdict.test.and_then(|(test, outcome)| {
            let (text, location) = self.tests.get(test as usize)?;
            let outcome = outcome.map_or("could go either way".into(), |outcome| format!("is {outcome}"));
            Some(format!("`{text}` ({}) {outcome}, so ", line(location)))
        });
        format!("{}the shader {action} at {}", cause.unwrap_or_default(), line(&exit.location))
    }

    pub(super) fn extract(checked: &Checked, function: &Function, info: &FunctionInfo) -> Self {
        let is_fragment = checked.module.entry_points.iter().any(|entry| entry.stage == naga::ShaderStage::Fragment);
        let extractor = Extractor::run(checked, function, info, is_fragment);
        let mut packer = Packer { extractor: &extractor, proof: Self::default(), packed: FxHashMap::default() };
        for exit in &extractor.exits {
            let outcome = match &exit.ending {
                Ending::Discard => Outcome::Discard,
                Ending::Blocked(obstacle) => Outcome::Blocked(*obstacle),
                Ending::Return(None) => Outcome::Return(Vec::new()),
                Ending::Return(Some(value)) => colors(&extractor, function, value),
            };
            if !packer.add(exit.guard, outcome, checked.linked.locate([exit.span])) {
                break;
            }
        }
        let mut proof = packer.proof;
        proof.reads_camera =
            proof.steps.iter().any(|(node, _)| matches!(node, Node::Load { uniform: Uniform::Camera, .. }));
        proof
    }
}

impl IdleOutput {
    /// Whether a colour with these components is the [`Identity`](super::Identity) that the shader drops.
    #[inline]
    fn is_kept_by<const N: usize>(&self, color: &[Id; 4], evaluator: &mut Evaluator<N>) -> bool {
        let stored = &color[..self.format.components() as usize];
        let mut all = |ids: &[Id], test: fn(Real) -> bool| {
            // Components are most often one constant, which needs testing only once.
            ids.chunk_by(Id::eq).all(|same| {
                let value = evaluator.value(same[0]);
                evaluator.real(value).is_some_and(test)
            })
        };
        let is_zero = |real: Real| real.is(0.0);
        match self.blend {
            Blend::Alpha => all(&color[3..], is_zero),
            Blend::Premultiplied => all(&color[3..], is_zero) && all(stored, is_zero),
            Blend::Additive => all(stored, is_zero),
            Blend::Multiply => all(stored, |real| real.is(1.0)),
            Blend::Replace => stored.iter().zip(0..).all(|(&id, index)| {
                matches!(evaluator.value(id), Value::Texel { slot, component } if component == index && self.same_slots >> slot & 1 == 1)
            }),
        }
    }
}

/// Splits a returned value into outputs, by location.
fn colors(extractor: &Extractor, function: &Function, value: &Symbol) -> Outcome {
    let components = |color: &Symbol| {
        let ids = color.ids();
        std::array::from_fn(|index| ids.get(index).copied().unwrap_or(UNKNOWN))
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
    let is_open = |id: Id| matches!(extractor.graph.node(id), Node::Unknown | Node::Position(_));
    if colors.first().is_some_and(|(_, color)| is_open(color[0]) && is_open(color[3])) {
        return Outcome::Blocked(Obstacle::Color);
    }
    Outcome::Return(colors.into_iter().map(|(_, color)| color).collect())
}

/// Copies into a proof the nodes that its exits need.
struct Packer<'a> {
    extractor: &'a Extractor<'a>,
    proof: IdleProof,
    packed: FxHashMap<Id, Id>,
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
        let node = self.extractor.graph.node(id).map(|operand| self.pack(operand));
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
}
