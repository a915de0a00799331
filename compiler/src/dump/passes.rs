//! Each pass for each camera, with the writes that it sees.

use std::time::Duration;

use framewright_schema::{Location, Phase};
use rustc_hash::FxHashMap;

use super::{Pass, PassKind, Statistics, Traffic, Use, reasons};
use crate::graph::{self, Compiled, Contents, Declarations, Origin, PassId, ResourceId, Scope, Status, Subresources};

/// What the caller knows about a pass and the graph does not.
#[derive(Clone, Debug)]
pub struct Note {
    /// The feature that enqueued it.
    pub feature: Option<String>,
    /// The word for its kind. It starts as the graph's own.
    pub kind: String,
    /// Its phase.
    pub phase: Option<Phase>,
    /// Where it was enqueued.
    pub location: Option<Location>,
    /// Why it is idle, empty or failed, or why it had to run. The graph explains the other skips itself.
    pub why: String,
    /// Why it is not one draw with the pass whose pixels it reads.
    pub unfused: String,
    /// Pixels shaded or compute invocations. It starts as the scissor's area.
    pub shaded: Option<u64>,
    /// Its time on the GPU.
    pub gpu_time: Option<Duration>,
    /// The driver's figures for its shader.
    pub statistics: Option<Statistics>,
}

/// A pass, and the camera that it belongs to.
pub(super) struct Row {
    pub camera: Option<usize>,
    pub pass: Pass,
}

/// Every pass in the order that it takes effect, which is also its id.
pub(super) fn rows(
    frame: &Declarations,
    compiled: &Compiled,
    annotate: &mut dyn FnMut(PassId, Option<usize>, &mut Note),
) -> Vec<Row> {
    let physicals = (0..).zip(&compiled.plan.physicals).filter(|(_, physical)| physical.origin == Origin::Declared);
    let declared =
        physicals.map(|(id, physical)| ((physical.resource, physical.camera.map(usize::from)), id)).collect();
    let mut lister = Lister { frame, compiled, declared, writers: FxHashMap::default() };

    let cameras = (0..frame.cameras().len()).map(|camera| (Scope::EachCamera, Some(camera)));
    let mut rows = Vec::new();
    for (scope, camera) in [(Scope::Before, None)].into_iter().chain(cameras).chain([(Scope::After, None)]) {
        for (id, pass) in (0..).map(PassId).zip(frame.passes()).filter(|(_, pass)| pass.scope == scope) {
            rows.push(Row { camera, pass: lister.pass(rows.len() as u32, id, pass, camera, annotate) });
        }
    }
    rows
}

struct Lister<'a> {
    frame: &'a Declarations,
    compiled: &'a Compiled,
    /// The physical resource that each declared one starts as.
    declared: FxHashMap<(ResourceId, Option<usize>), u32>,
    /// The last pass to write each mip and layer of each of those.
    writers: FxHashMap<(u32, u8, u16), u32>,
}

impl Lister<'_> {
    fn pass(
        &mut self,
        row: u32,
        id: PassId,
        pass: &graph::Pass,
        camera: Option<usize>,
        annotate: &mut dyn FnMut(PassId, Option<usize>, &mut Note),
    ) -> Pass {
        let column = camera.unwrap_or(0);
        let status = self.compiled.status(id, column);
        let ran = status == Status::Ran;
        let drawn_by = self.compiled.fused_into(id, column).unwrap_or(id);
        let node = self.compiled.node(drawn_by, column).filter(|_| ran);
        let has_pixels = pass.kind == graph::PassKind::Graphics || pass.grain != 0;
        let scissor = (ran && has_pixels).then(|| self.compiled.scissor(id, column));

        let mut note = Note {
            feature: None,
            kind: PassKind::from(pass.kind).to_string(),
            phase: None,
            location: None,
            why: String::new(),
            unfused: String::new(),
            shaded: scissor.map(graph::Rect::area),
            gpu_time: None,
            statistics: None,
        };
        annotate(id, camera, &mut note);

        let (reads, writes) = (self.names(id, false), self.names(id, true));
        let bindings = node.map_or(&[][..], |node| node.bindings.of(&self.compiled.plan.bindings));
        let bound = (self.frame.uses(&self.frame.passes()[drawn_by.index()]), bindings);
        // A pass that is unused only because its pixels are not read still has readers, which see the write before it.
        let is_culled = self.compiled.node(drawn_by, column).is_some_and(|node| node.fate != graph::Fate::Live);
        let changes_something =
            matches!(status, Status::Ran | Status::Cached) || (status == Status::Unused && is_culled);
        Pass {
            name: self.frame.pass_name(id).into(),
            feature: note.feature,
            kind: note.kind,
            phase: note.phase,
            status: status.into(),
            why: reasons::status(status, note.why, &writes),
            scissor: scissor.map(|rect| [rect.x, rect.y, rect.width, rect.height]),
            shaded: if ran { note.shaded } else { Some(0) },
            fused: None,
            unfused: note.unfused,
            traffic: Some(Traffic::default()),
            render_pass: node.and_then(|node| node.render_pass),
            reads,
            writes,
            gpu_ms: note.gpu_time.filter(|_| ran).map(|time| time.as_nanos() as f64 / 1e6),
            statistics: note.statistics,
            file: note.location.as_ref().map(|at| at.file.to_string()),
            line: note.location.map(|at| at.line).filter(|&line| line > 0),
            id: row,
            declared: id.0,
            step: None,
            queue: None,
            uses: self.uses(id, camera, bound, changes_something.then_some(row)),
        }
    }

    fn names(&self, pass: PassId, written: bool) -> Vec<String> {
        let uses = self.frame.own_uses(pass).iter().filter(|used| used.usage.writes() == written);
        let mut resources: Vec<_> = uses.map(|used| used.resource).collect();
        resources.sort_unstable();
        resources.dedup();
        resources.into_iter().map(|resource| self.frame.resource_name(resource).into()).collect()
    }

    /// `writer` is the pass's id, unless it is skipped and so changes nothing. `bound` is of the draw that does it.
    fn uses(
        &mut self,
        pass: PassId,
        camera: Option<usize>,
        (bound, bindings): (&[graph::Use], &[graph::Binding]),
        writer: Option<u32>,
    ) -> Vec<Use> {
        let mut uses = Vec::new();
        let mut written = Vec::new();
        for (index, used) in self.frame.own_uses(pass).iter().enumerate() {
            let index =
                if bound.get(index) == Some(used) { Some(index) } else { bound.iter().position(|it| it == used) };
            let binding = index.and_then(|index| bindings.get(index));
            let found = [camera, None].iter().find_map(|&camera| self.declared.get(&(used.resource, camera)));
            let Some(&declared) = found else { continue };
            let range = used.part(&self.compiled.plan.physicals[declared as usize].extent, camera);
            let mut sees = Vec::new();
            if binding.is_some_and(|binding| binding.sliced) || used.contents == Contents::Keep {
                sees.extend(cells(declared, range).filter_map(|cell| self.writers.get(&cell)));
                sees.sort_unstable();
                sees.dedup();
            }
            if used.usage.writes() {
                written.push((declared, range));
            }
            let resource = binding.map_or(declared, |binding| binding.physical.0);
            let (usage, contents) = (used.usage.into(), used.contents.into());
            uses.push(Use { resource, usage, contents, range: range.into(), sees });
        }
        if let Some(writer) = writer {
            let cells = written.into_iter().flat_map(|(declared, range)| cells(declared, range));
            self.writers.extend(cells.map(|cell| (cell, writer)));
        }
        uses
    }
}

fn cells(resource: u32, range: Subresources) -> impl Iterator<Item = (u32, u8, u16)> {
    let layers = move |mip| (0..range.layers).map(move |layer| (resource, range.mip + mip, range.layer + layer));
    (0..range.mips).flat_map(layers)
}
