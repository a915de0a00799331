//! Finds badly placed early-outs, in a form of function that both naga's IR and SPIR-V reduce to.

use std::ops::BitOr;

use rustc_hash::FxHashMap;

use super::Finding;

/// Past these, calls are not followed.
const MAX_DEPTH: usize = 64;
const MAX_STEPS: usize = 4_000_000;

/// A value or a variable, within one function.
pub type Id = u32;

/// What a step brings in beside its inputs.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Inputs,
    Uniform,
    Pixel,
    TextureRead,
    Derivative,
}

/// `S` is a place in the source.
pub enum Step<S> {
    Value {
        id: Id,
        inputs: Vec<Id>,
        origin: Origin,
        site: S,
    },
    Store {
        variable: Id,
        inputs: Vec<Id>,
    },
    /// A pointer is passed as the variable that it points into.
    Call {
        function: usize,
        arguments: Vec<Id>,
        result: Option<Id>,
        site: S,
    },
    /// Opens the first arm of an `if` or a `switch`.
    Branch {
        condition: Id,
    },
    NextArm,
    Loop,
    /// A `break` or `continue`, which skips the rest of open branch or loop number `frame`, counted from the outside.
    Jump {
        frame: usize,
        condition: Option<Id>,
    },
    /// Closes the innermost branch or loop.
    End,
    Return {
        values: Vec<Id>,
        site: S,
    },
    Discard {
        site: S,
    },
}

pub struct Function<S> {
    pub parameters: Vec<Id>,
    pub steps: Vec<Step<S>>,
}

/// What a value depends on.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Taint {
    pixel: bool,
    uniform: bool,
    /// A bit for each of the function's texture reads and derivatives. The last also stands for its caller's.
    reads: u64,
}

impl BitOr for Taint {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self { pixel: self.pixel | other.pixel, uniform: self.uniform | other.uniform, reads: self.reads | other.reads }
    }
}

impl Taint {
    /// The same with its reads replaced by `reads`, as another function sees it.
    fn seen_as(self, reads: u64) -> Self {
        Self { reads: if self.reads == 0 { 0 } else { reads }, ..self }
    }
}

/// What a call does, as far as its caller can tell.
#[derive(Clone)]
struct Summary<S> {
    result: Taint,
    parameters: Vec<Taint>,
    reads: bool,
    derivative: Option<S>,
}

/// What has happened on the way to a step.
#[derive(Clone, Copy)]
struct Path<S> {
    reads: u64,
    /// A return that some pixels took and others did not.
    diverged: Option<S>,
    /// Set once the path is over, to the return that ended it if one did.
    ended: Option<Option<S>>,
}

/// An open branch or loop.
struct Frame<S> {
    before: Path<S>,
    after: Option<Path<S>>,
    left: Option<S>,
    /// What reaching it depends on.
    control: Taint,
    /// The reads that conditions within it have used.
    tested: u64,
    in_loop: bool,
    /// The step that opened it.
    start: usize,
    /// The step to go back to, so that the top of an outermost loop sees what its bottom did.
    repeat_from: Option<usize>,
}

pub struct Analysis<'a, S> {
    functions: &'a [Function<S>],
    summaries: FxHashMap<(usize, Vec<Taint>), Summary<S>>,
    steps: usize,
    pub findings: Vec<Finding<S>>,
}

impl<'a, S: Copy> Analysis<'a, S> {
    pub fn new(functions: &'a [Function<S>]) -> Self {
        Self { functions, summaries: FxHashMap::default(), steps: 0, findings: Vec::new() }
    }

    /// Follows a fragment entry point, all of whose arguments depend on the pixel.
    pub fn entry_point(&mut self, function: usize) {
        let pixel = Taint { pixel: true, ..Taint::default() };
        self.summary(function, vec![pixel; self.functions[function].parameters.len()], 0);
    }

    fn summary(&mut self, function: usize, arguments: Vec<Taint>, depth: usize) -> Summary<S> {
        let key = (function, arguments);
        if let Some(known) = self.summaries.get(&key) {
            return known.clone();
        }
        let function = &self.functions[function];
        let mut walk = Walk {
            taints: function.parameters.iter().copied().zip(key.1.iter().copied()).collect(),
            path: Path { reads: 0, diverged: None, ended: None },
            frames: Vec::new(),
            read_sites: Vec::new(),
            read_bits: FxHashMap::default(),
            jumps: FxHashMap::default(),
            summary: Summary { result: Taint::default(), parameters: Vec::new(), reads: false, derivative: None },
        };
        self.steps += function.steps.len() + 1;
        let mut next = 0;
        while let Some(step) = function.steps.get(next).filter(|_| depth < MAX_DEPTH && self.steps < MAX_STEPS) {
            next = walk.step(self, step, next, depth).unwrap_or(next + 1);
        }
        walk.summary.parameters = function.parameters.iter().map(|parameter| walk.taint(&[*parameter])).collect();
        self.summaries.insert(key, walk.summary.clone());
        walk.summary
    }
}

/// One pass over one function.
struct Walk<S> {
    taints: FxHashMap<Id, Taint>,
    path: Path<S>,
    frames: Vec<Frame<S>>,
    read_sites: Vec<S>,
    /// By step, so that a read keeps its bit when a loop is followed again.
    read_bits: FxHashMap<usize, u64>,
    /// What the jumps within a branch or loop depend on, by the step that opens it.
    jumps: FxHashMap<usize, Taint>,
    summary: Summary<S>,
}

impl<S: Copy> Walk<S> {
    fn taint(&self, ids: &[Id]) -> Taint {
        ids.iter().filter_map(|id| self.taints.get(id)).fold(Taint::default(), |all, taint| all | *taint)
    }

    fn add(&mut self, id: Id, taint: Taint) {
        self.taints.insert(id, self.taint(&[id]) | taint);
    }

    fn control(&self) -> Taint {
        self.frames.last().map(|frame| frame.control).unwrap_or_default()
    }

    /// Follows step number `index`, and gives the next one if that is not the one after it.
    fn step(&mut self, analysis: &mut Analysis<S>, step: &Step<S>, index: usize, depth: usize) -> Option<usize> {
        match *step {
            Step::Value { id, ref inputs, origin, site } => {
                let reads =
                    if matches!(origin, Origin::TextureRead | Origin::Derivative) { self.read(index, site) } else { 0 };
                if origin == Origin::Derivative {
                    self.derivative(analysis, site);
                }
                let own = Taint { pixel: origin == Origin::Pixel, uniform: origin == Origin::Uniform, reads };
                self.add(id, self.taint(inputs) | own);
            }
            Step::Store { variable, ref inputs } => self.add(variable, self.taint(inputs) | self.control()),
            Step::Call { function, ref arguments, result, site } => {
                let given = arguments.iter().map(|argument| self.taint(&[*argument]).seen_as(1 << 63)).collect();
                let summary = analysis.summary(function, given, depth + 1);
                let reads = self.taint(arguments).reads | if summary.reads { self.read(index, site) } else { 0 };
                if let Some(site) = summary.derivative {
                    self.derivative(analysis, site);
                }
                let results =
                    arguments.iter().copied().zip(summary.parameters).chain(result.map(|id| (id, summary.result)));
                results.for_each(|(id, taint)| self.add(id, taint.seen_as(reads)));
            }
            Step::Branch { condition } => self.open(self.taint(&[condition]), index, false),
            Step::Loop => self.open(self.jumps.get(&index).copied().unwrap_or_default(), index, true),
            // Whatever the jump can skip depends on it, which in a loop includes the steps above it.
            Step::Jump { frame, condition } => {
                let taint = self.control() | self.taint(condition.as_slice());
                for frame in self.frames.get_mut(frame..)? {
                    frame.control = frame.control | taint;
                    self.jumps.insert(frame.start, frame.control);
                }
            }
            Step::NextArm => self.close_arm(),
            Step::End => {
                if let Some(top) = self.frames.last_mut()?.repeat_from.take() {
                    self.path.ended = None;
                    return Some(top);
                }
                self.close_arm();
                let frame = self.frames.pop()?;
                self.path = frame.after.unwrap_or(Path { ended: Some(frame.left), ..frame.before });
                self.path.diverged = self.path.diverged.or(frame.left.filter(|_| frame.control.pixel));
                if let Some(outer) = self.frames.last_mut() {
                    outer.tested |= frame.tested;
                }
            }
            Step::Return { ref values, site } => {
                self.summary.result = self.summary.result | self.taint(values) | self.control();
                self.leave(analysis, self.taint(values).reads, site);
                self.path.ended = self.path.ended.or(Some(Some(site)));
            }
            // A discarded pixel goes on as a helper, so derivatives beside it still work.
            Step::Discard { site } => {
                self.leave(analysis, 0, site);
                self.path.ended = self.path.ended.or(Some(None));
            }
        }
        None
    }

    fn read(&mut self, step: usize, site: S) -> u64 {
        let bit = *self.read_bits.entry(step).or_insert_with(|| {
            self.read_sites.push(site);
            1 << (self.read_sites.len() - 1).min(63)
        });
        self.path.reads |= bit;
        self.summary.reads = true;
        bit
    }

    fn derivative(&mut self, analysis: &mut Analysis<S>, site: S) {
        self.summary.derivative.get_or_insert(site);
        if let Some(early_out) = self.path.diverged {
            analysis.findings.push(Finding::Derivative { site, early_out });
        }
    }

    /// An early-out on a uniform is late if reads came before its test that it has no use for.
    fn leave(&mut self, analysis: &mut Analysis<S>, returned_reads: u64, site: S) {
        let Some(frame) = self.frames.last() else { return };
        let wasted = frame.before.reads & !returned_reads & !frame.tested;
        if wasted != 0 && !frame.in_loop && frame.control == (Taint { uniform: true, ..Taint::default() }) {
            analysis.findings.push(Finding::Late { site, read: self.read_sites[wasted.trailing_zeros() as usize] });
        }
    }

    fn open(&mut self, condition: Taint, start: usize, is_loop: bool) {
        let within_loop = self.frames.last().is_some_and(|frame| frame.in_loop);
        self.frames.push(Frame {
            before: self.path,
            after: None,
            left: None,
            control: self.control() | condition,
            tested: condition.reads,
            in_loop: within_loop || is_loop,
            start,
            repeat_from: (is_loop && !within_loop).then_some(start + 1),
        });
    }

    fn close_arm(&mut self) {
        let Some(frame) = self.frames.last_mut() else { return };
        let arm = std::mem::replace(&mut self.path, frame.before);
        match (arm.ended, frame.after) {
            (Some(left), _) => frame.left = frame.left.or(left),
            (None, None) => frame.after = Some(arm),
            (None, Some(other)) => {
                frame.after = Some(Path {
                    reads: arm.reads | other.reads,
                    diverged: other.diverged.or(arm.diverged),
                    ended: None,
                });
            }
        }
    }
}
