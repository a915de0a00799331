//! Compares optimised frames with the reference, and finds what is to blame.
//!
//! The two run side by side until a frame differs. Then the scene is run again with more and more of its passes run
//! plainly, counting through all frames, because a pass may spoil a history that only a later frame shows.

mod rays;

use framewright::{GpuOptions, PassReport, Pixels, Promise, graph, schema::Channel};

use crate::{Error, Offscreen, SceneSource, Shot};

/// How an optimised frame differs from its reference.
pub struct Mismatch {
    /// The first frame that differs, from 0.
    pub frame: u64,
    /// The first camera whose pixels differ.
    pub camera: String,
    /// How many do.
    pub pixels: usize,
    /// The absolute difference in each component. It is 1 where the bits differ and the numbers give no other.
    pub difference: Pixels,
    /// Why.
    pub cause: Cause,
}

/// What makes two frames differ. The first three are the project's faults, and the rest Framewright's.
pub enum Cause {
    /// This pass changes pixels whose rays miss its `bounds`.
    Bounds(PassReport),
    /// This pass reads an input farther from its own pixel than its `reach`.
    Reach(PassReport, Promise),
    /// Two reference runs already differ, as when a script reads the clock or a shader has a race.
    NotRepeatable,
    /// Optimising this pass, as it was reported in the optimised frame, though its author broke no promise.
    Pass(PassReport),
    /// No one pass does, which leaves the order of passes and the sharing of memory.
    Schedule,
}

/// Runs `frames` frames with the `graph` options and as the reference, and compares the bits of `channel` for every
/// camera in each. Each run loads the scene afresh, and is shown to `finished` for its diagnostics.
pub fn verify(
    source: &SceneSource,
    gpu: &GpuOptions,
    graph: graph::Options,
    channel: Channel,
    frames: u64,
    finished: impl FnMut(&Offscreen),
) -> Result<Option<Mismatch>, Error> {
    let mut trials =
        Trials { source, gpu, graph, channel, finished, pass_counts: Vec::new(), has_promises: false, doubt: None };
    let mut found = trials.first_difference(frames)?;
    // What lies past a reach may happen to be right, so it is tried again with garbage there.
    if found.is_none() && trials.has_promises && !graph.poison {
        (trials.graph.poison, trials.pass_counts) = (true, Vec::new());
        found = trials.first_difference(frames)?;
    }
    let Some((optimised, reference)) = found else { return Ok(None) };
    let pairs = optimised.pixels.rgba.iter().zip(&reference.pixels.rgba);
    let rgba: Vec<[f32; 4]> = pairs.map(|(a, b)| std::array::from_fn(|at| distance(a[at], b[at]))).collect();
    Ok(Some(Mismatch {
        frame: trials.pass_counts.len() as u64 - 1,
        pixels: rgba.iter().filter(|&&pixel| pixel != [0.0; 4]).count(),
        difference: Pixels { size: optimised.pixels.size, rgba },
        cause: trials.cause(&optimised, &reference)?,
        camera: optimised.camera,
    }))
}

struct Trials<'a, F> {
    source: &'a SceneSource,
    gpu: &'a GpuOptions,
    graph: graph::Options,
    channel: Channel,
    finished: F,
    /// How many passes each frame declares, up to the first that differs.
    pass_counts: Vec<usize>,
    /// Whether any of them gives an input a `reach`.
    has_promises: bool,
    /// A frame, a pass of it and a slot, whose reach is not believed.
    doubt: Option<(usize, graph::PassId, usize)>,
}

impl<F: FnMut(&Offscreen)> Trials<'_, F> {
    /// The first shots that differ, optimised and then plain.
    fn first_difference(&mut self, frames: u64) -> Result<Option<(Shot, Shot)>, Error> {
        let (mut optimised, mut reference) = (self.open(self.graph)?, self.open(reference())?);
        let mut found = None;
        while found.is_none() && (self.pass_counts.len() as u64) < frames {
            let mut pairs = self.draw(&mut optimised)?.into_iter().zip(self.draw(&mut reference)?);
            found = pairs.find(|(a, b)| !same(a, b));
            let count = optimised.renderer.compiled().map_or(0, |(frame, _)| frame.passes().len());
            self.has_promises |=
                (0..count as u32).any(|pass| !optimised.renderer.promises(graph::PassId(pass)).is_empty());
            self.pass_counts.push(count);
        }
        self.close(optimised);
        self.close(reference);
        Ok(found)
    }

    fn cause(&mut self, optimised: &Shot, plain: &Shot) -> Result<Cause, Error> {
        // Running the first `low` passes plainly changes nothing, and the first `high` something.
        let (mut low, mut high) = (0, self.pass_counts.iter().sum());
        if !self.gives(plain, reference(), 0)? {
            return Ok(Cause::NotRepeatable);
        } else if !self.gives(optimised, self.graph, low)? || self.gives(optimised, self.graph, high)? {
            return Ok(Cause::Schedule);
        }
        while high - low > 1 {
            let middle = low.midpoint(high);
            if self.gives(optimised, self.graph, middle)? { low = middle } else { high = middle }
        }

        let (mut run, mut frame, mut index) = (self.open(self.graph)?, 0, low);
        for &count in &self.pass_counts {
            self.draw(&mut run)?;
            let Some(later) = index.checked_sub(count) else { break };
            (frame, index) = (frame + 1, later);
        }
        let camera = run.scene.drawn_cameras().position(|name| name == optimised.camera);
        let reports = run.renderer.passes().into_iter().filter(|pass| pass.id.index() == index);
        let pass = reports.min_by_key(|pass| pass.camera != camera);
        let promises = pass.as_ref().map(|pass| run.renderer.promises(pass.id)).unwrap_or_default();
        let is_confined = pass
            .as_ref()
            .zip(run.renderer.compiled())
            .is_some_and(|(pass, (frame, _))| rays::scissor_is_sound(frame, pass));
        self.close(run);
        let Some(pass) = pass else { return Ok(Cause::Schedule) };
        for promise in promises {
            self.doubt = Some((frame, pass.id, promise.slot));
            if !self.gives(optimised, self.graph, low)? {
                return Ok(Cause::Reach(pass, promise));
            }
        }
        Ok(if is_confined { Cause::Bounds(pass) } else { Cause::Pass(pass) })
    }

    /// Whether a run whose first `plain_passes` are plain ends with the same `shot`.
    fn gives(&mut self, shot: &Shot, graph: graph::Options, mut plain_passes: usize) -> Result<bool, Error> {
        let (mut run, mut shots) = (self.open(graph)?, Vec::new());
        for (frame, &count) in self.pass_counts.iter().enumerate() {
            run.renderer.options.plain = 0..plain_passes;
            run.renderer.options.doubted_reach =
                self.doubt.filter(|it| it.0 == frame).map(|(_, pass, slot)| (pass, slot));
            plain_passes = plain_passes.saturating_sub(count);
            shots = self.draw(&mut run)?;
        }
        self.close(run);
        Ok(shots.iter().any(|other| same(shot, other)))
    }

    fn open(&self, graph: graph::Options) -> Result<Offscreen, Error> {
        let mut run = Offscreen::open(self.source, Some(self.gpu))?;
        run.renderer.options.graph = graph;
        run.renderer.runtime.set_print(|_| {});
        Ok(run)
    }

    fn draw(&self, run: &mut Offscreen) -> Result<Vec<Shot>, Error> {
        let cameras: Vec<usize> = (0..run.scene.cameras().len()).collect();
        run.draw(self.channel, &cameras, true)?;
        run.finish()
    }

    fn close(&mut self, mut run: Offscreen) {
        run.renderer.shut_down();
        (self.finished)(&run);
    }
}

fn reference() -> graph::Options {
    graph::Options { reference: true, ..graph::Options::default() }
}

fn same(a: &Shot, b: &Shot) -> bool {
    let [ours, theirs] = [a, b].map(|shot| bytemuck::cast_slice::<_, u32>(&shot.pixels.rgba));
    a.camera == b.camera && a.pixels.size == b.pixels.size && ours == theirs
}

fn distance(a: f32, b: f32) -> f32 {
    match (a - b).abs() {
        _ if a.to_bits() == b.to_bits() => 0.0,
        gap if gap > 0.0 => gap.min(f32::MAX),
        // Between 0 and −0, or where there is a NaN.
        _ => 1.0,
    }
}
