//! A frame as it was lowered and compiled, and what each of its passes did.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use framewright_compiler::{
    dump::HookTime,
    graph::{Compiler, PassId, PassKind, Rect, Scope, Status},
};
use framewright_schema::Location;

use crate::{
    feature::{FrameResults, ShadedRow},
    lower::{self, Action, Groups},
    pass::ResourceId,
};

/// A driver's statistics for one shader.
pub(super) type Figures = Arc<[(String, f64)]>;

/// One pass for one camera.
#[derive(Clone, Debug, PartialEq)]
pub struct PassReport {
    /// Its number in the frame's declarations.
    pub id: PassId,
    /// Its name.
    pub name: String,
    /// Its feature, unless it is the host's.
    pub feature: Option<String>,
    /// Where it was enqueued.
    pub location: Option<Location>,
    /// Its camera, unless it runs once a frame.
    pub camera: Option<usize>,
    /// Whether it ran.
    pub status: Status,
    /// The pass whose draw did its work too.
    pub fused: Option<PassId>,
    /// The pixels that it was confined to, if it works pixel by pixel.
    pub scissor: Rect,
    /// Whether its author gave it bounds.
    pub bounded: bool,
    /// The scissor's area, the samples drawn or the invocations; 0 if it was skipped or is not counted yet.
    pub shaded: u64,
    /// Its time on the GPU, if passes are timed and the frame has finished.
    pub gpu_time: Option<Duration>,
    /// The driver's figures for its fragment or compute shader, by the driver's names, if the driver gives any. For a
    /// geometry pass they are those of the shader that draws most of its meshes.
    pub statistics: Option<Figures>,
}

/// An input of a pass that its author has given a `reach`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Promise {
    /// The number of its texture slot.
    pub slot: usize,
    /// That slot's name.
    pub input: String,
    /// How many texels around its own pixel the pass is to keep within.
    pub reach: u16,
}

/// What reports can still say once a frame is gone, or the renderer is shut down.
#[derive(Default)]
pub(super) struct Records {
    pub device_name: Option<String>,
    /// For each frame in flight that is being timed, its number and its passes with their tags.
    pub timings: VecDeque<(u64, Vec<(PassReport, u64)>)>,
    /// Of the features that were shut down.
    pub hook_times: Vec<HookTime>,
    /// Of each pass's shader at that time, by [`PassId`].
    pub statistics: Vec<Option<Figures>>,
}

/// The frame that is being made, or else the last one. Hooks read it before the next takes its place.
#[derive(Default)]
pub(super) struct Work {
    pub lowering: lower::State,
    pub lowered: lower::Output,
    pub compiler: Compiler,
    /// Whether the compiler's result is that of the declarations. A frame that is dropped half way has none.
    pub complete: bool,
}

impl Work {
    /// Every pass for each camera that it is declared for.
    pub fn instances(&self) -> impl Iterator<Item = (PassId, Option<usize>)> + '_ {
        let passes = (0..).map(PassId).zip(self.lowered.graph.passes()).filter(|_| self.complete);
        passes.flat_map(|(id, pass)| {
            let each = pass.scope == Scope::EachCamera;
            (0..if each { self.lowered.graph.cameras().len() } else { 1 })
                .map(move |camera| (id, each.then_some(camera)))
        })
    }

    pub fn feature(&self, pass: PassId) -> Option<String> {
        self.lowered.commands.author(pass)?.feature.as_deref().map(str::to_owned)
    }

    /// `None` if only the GPU knows, and has not said yet.
    pub fn pixels(&self, pass: PassId, camera: usize) -> Option<u64> {
        if self.compiler.compiled().status(pass, camera) != Status::Ran {
            return Some(0);
        }
        let declared = &self.lowered.graph.passes()[pass.index()];
        match self.lowered.commands.get(pass).map(|command| command.action) {
            Some(Action::Dispatch { groups, invocations, .. }) => {
                let groups = match groups {
                    Groups::PerCamera(start) => self.lowered.commands.groups[start as usize + camera]
                        .iter()
                        .map(|&count| u64::from(count))
                        .product(),
                    Groups::OverScissor([width, height]) => {
                        let [left, top, right, bottom] = self.compiler.compiled().scissor(pass, camera).edges();
                        u64::from(right.div_ceil(width) - left / width)
                            * u64::from(bottom.div_ceil(height) - top / height)
                    }
                    Groups::Indirect(_) => self.lowering.counts.groups(declared.tag, camera)?,
                };
                Some(invocations.saturating_mul(groups))
            }
            Some(Action::Geometry { .. }) => self.lowering.counts.samples(declared.tag, camera),
            _ => (declared.kind == PassKind::Graphics).then(|| self.compiler.compiled().scissor(pass, camera).area()),
        }
    }
}

impl FrameResults for Work {
    fn shaded(&self) -> Vec<ShadedRow> {
        let rows = self
            .instances()
            .filter(|&(pass, _)| self.lowered.commands.author(pass).is_some_and(|author| author.feature.is_some()));
        rows.map(|(pass, camera)| ShadedRow {
            feature: self.feature(pass),
            pass: self.lowered.graph.pass_name(pass).to_owned(),
            camera: camera.map(|camera| self.lowered.graph.camera_name(camera).to_owned()),
            pixels: self.pixels(pass, camera.unwrap_or(0)).unwrap_or(0),
        })
        .collect()
    }

    fn readback(&self, resource: ResourceId) -> Option<&[u8]> {
        self.lowering.targets.readback(resource)
    }
}
