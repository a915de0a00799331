//! A proof, and how it is evaluated and put in words.

use std::ops::Range;

use framewright_schema::{Blend, Location};

use super::{
    evaluate::{Evaluator, MAX_STEPS, Step, Value},
    extract::Obstacle,
    inputs::{IdleInputs, IdleOutput},
    node::Id,
    real::Real,
};

/// What the proof found. [`IdleProof::explain`] puts it in words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Verdict {
    obstacle: Option<Obstacle>,
    exit: u8,
    /// The test that led there and how it came out, or one that could have gone either way.
    test: Option<(u16, Option<bool>)>,
    read_camera: bool,
    read_frame: bool,
    all_return: bool,
}

impl Verdict {
    /// Whether the pass is certain to change nothing.
    pub fn is_idle(self) -> bool {
        self.obstacle.is_none()
    }

    /// Whether every invocation is certain to reach one `return`, and so none a `discard`.
    pub fn never_discards(self) -> bool {
        self.all_return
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
    pub(super) steps: Vec<Step>,
    /// What lies behind gates.
    pub(super) ranged: Vec<Step>,
    pub(super) exits: Vec<Exit>,
    /// The text and place of each test.
    pub(super) tests: Vec<(String, Location)>,
    /// The property that seems to turn the effect off.
    pub(super) switch: Option<String>,
    pub(super) reads_camera: bool,
    pub(super) is_possible: bool,
    pub(super) is_compute: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Exit {
    pub guard: Id,
    pub outcome: Outcome,
    pub location: Location,
}

#[derive(Clone, Debug)]
pub(super) enum Outcome {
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
            17..=32 => self.evaluate_within::<32>(inputs),
            33..=64 => self.evaluate_within::<64>(inputs),
            _ => self.evaluate_within::<MAX_STEPS>(inputs),
        }
    }

    #[inline(never)]
    fn evaluate_within<const N: usize>(&self, inputs: &IdleInputs) -> (Verdict, Range<usize>) {
        let mut evaluator = Evaluator::<N>::new(&self.steps, &self.ranged, inputs);
        let obstacle = self.exits.is_empty().then_some(Obstacle::Geometry);
        let mut verdict =
            Verdict { obstacle, exit: 0, test: None, read_camera: false, read_frame: false, all_return: false };
        for (exit, index) in self.exits.iter().zip(0..) {
            let guard = evaluator.value(exit.guard);
            if guard == Value::Bool(false) {
                continue;
            }
            verdict.exit = index;
            verdict.all_return = guard == Value::Bool(true) && matches!(exit.outcome, Outcome::Return(_));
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

    /// Names the test that made a pass idle, or says why that could not be proved and what to write instead.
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
            (Some(Obstacle::Length), _) => "grows too long for the proof",
        };
        let cause = verdict.test.and_then(|(test, outcome)| {
            let (text, location) = self.tests.get(test as usize)?;
            let outcome = outcome.map_or("could go either way".into(), |outcome| format!("is {outcome}"));
            Some(format!("`{text}` ({}) {outcome}, so ", line(location)))
        });
        let advice = self.advice(verdict).unwrap_or_default();
        format!("{}the shader {action} at {}{advice}", cause.unwrap_or_default(), line(&exit.location))
    }

    /// There is none for a pass that is idle, or that a test of its own has turned on.
    fn advice(&self, verdict: Verdict) -> Option<String> {
        let obstacle = verdict.obstacle.filter(|_| !matches!(verdict.test, Some((_, Some(_)))))?;
        let leave = if self.is_compute { "return;" } else { "discard;" };
        let test = format!("`if material.{} == 0.0 {{ {leave} }}`", self.switch.as_deref().unwrap_or("strength"));
        let why = match (obstacle, verdict.test) {
            (_, Some(_)) => ", which tests a property with no arithmetic",
            (Obstacle::Color, _) if self.switch.is_some() => {
                ": a factor of 0 is not enough where a value could be infinite or NaN, as a float texel can"
            }
            _ => "",
        };
        Some(format!("; to pay nothing while it is off, start with a line such as {test}{why}"))
    }
}

impl IdleOutput {
    /// Whether a colour with these components is the [`Identity`](crate::shader::Identity) that the shader drops.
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
