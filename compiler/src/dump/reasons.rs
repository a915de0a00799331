//! The compiler's decisions in words.

use super::Segment;
use crate::graph::{
    Attachment, Barrier, Compiled, Contents, Declarations, Hazard, Load, NodeId, Origin, PassId, PhysicalId, Queue,
    Split, Status, Store, Usage, Use,
};

/// A byte count in the largest binary unit that fits, such as `1.5 MiB`.
pub fn format_bytes(bytes: u64) -> String {
    const UNITS: [&str; 5] = ["B", "KiB", "MiB", "GiB", "TiB"];
    match (bytes.max(1).ilog2() as usize / 10).min(UNITS.len() - 1) {
        0 => format!("{bytes} B"),
        power => format!("{:.1} {}", bytes as f64 / (1u64 << (10 * power)) as f64, UNITS[power]),
    }
}

/// Text with nothing in it that a terminal or an XML parser would act on.
pub(super) fn printable(text: &str) -> String {
    text.replace(|each: char| each.is_control() || matches!(each, '\u{fffe}' | '\u{ffff}'), "\u{fffd}")
}

/// `noted` is the caller's reason, which counts where the caller made the decision.
pub(super) fn status(status: Status, noted: String, writes: &[String]) -> String {
    match status {
        Status::Filtered => "its `cameras` leave this camera out".into(),
        Status::Offscreen => "no ray of this camera meets its bounds".into(),
        Status::Unused if writes.is_empty() => "it writes nothing".into(),
        Status::Unused => format!("nothing that reaches an output reads what it writes to `{}`", writes.join("`, `")),
        Status::Cached => {
            "its result from an earlier frame is still there, and nothing that it depends on has changed".into()
        }
        Status::Idle if noted.is_empty() => "it is known to change nothing this frame".into(),
        Status::Empty if noted.is_empty() => "it has nothing to draw or dispatch".into(),
        Status::Failed if noted.is_empty() => "it cannot run".into(),
        Status::Ran | Status::Idle | Status::Empty | Status::Failed => noted,
    }
}

pub(super) fn full_barrier(step: usize) -> &'static str {
    match step {
        0 => "the reference frame waits for earlier frames and uploads",
        _ => "the reference frame waits for everything after each pass",
    }
}

/// How a segment ends.
#[derive(Clone, Copy)]
pub(super) struct SegmentEnd {
    pub cut: bool,
    pub awaited: bool,
}

/// `before` is the end of the last segment on the same queue.
pub(super) fn segment(segment: &Segment, before: Option<SegmentEnd>, threads: Option<usize>) -> String {
    match before {
        None => format!("it is the frame's first on the {} queue", segment.queue),
        Some(SegmentEnd { cut: true, .. }) => "the host's own work comes before it".into(),
        _ if !segment.waits.is_empty() => "it waits for another queue, which only the start of a segment can do".into(),
        Some(SegmentEnd { awaited: true, .. }) => "another queue waits for the work before it, and not for this".into(),
        _ if threads.is_some() => "the frame is divided so that several threads can record it".into(),
        _ => "another queue's work is submitted between it and the segment before".into(),
    }
}

pub(super) fn attachment(attachment: &Attachment) -> String {
    match attachment.binding.usage {
        Usage::ShadingRate => return "it gives the shading rate".into(),
        usage if usage.resolves() && attachment.store != Store::Store => {
            return "not resolved into, since nothing reads it later".into();
        }
        usage if usage.resolves() => return "it receives the samples of the attachment before it".into(),
        _ => {}
    }
    let load = match attachment.load {
        Load::Load => "loaded, since its contents are kept",
        Load::Clear(_) => "cleared, since it is still unwritten or the pass asks for that",
        Load::DontCare => "not loaded, since the first pass overwrites it",
    };
    let store = match attachment.store {
        Store::Store => "stored, since it is needed later",
        Store::DontCare => "not stored, since nothing reads it later",
        Store::None => "not stored, since it is only read",
    };
    format!("{load}; {store}")
}

pub(super) const EMPTY_RUN: &str =
    "none of its pixels is seen or needed, so it records nothing; it keeps the plan from changing";

pub(super) const LOCAL_BARRIER: &str =
    "one pass reads the pixels that another writes, and both stay in the render pass";

/// Gives the reasons that name a pass or a resource.
pub(super) struct Names<'a> {
    pub frame: &'a Declarations,
    pub compiled: &'a Compiled,
}

impl Names<'_> {
    fn resource(&self, physical: PhysicalId) -> &str {
        self.frame.resource_name(self.compiled.plan.physicals[physical.index()].resource)
    }

    fn pass(&self, node: NodeId) -> &str {
        let first = PassId(self.compiled.batches[self.compiled.plan.nodes[node.index()].batch as usize].start);
        self.frame.pass_name(self.compiled.running(node).next().map_or(first, |(pass, _)| pass))
    }

    pub fn physical(&self, id: PhysicalId) -> String {
        let physical = &self.compiled.plan.physicals[id.index()];
        let name = self.resource(id);
        match (physical.origin, physical.placement) {
            _ if self.frame.histories().iter().any(|it| [it.current, it.previous].contains(&physical.resource))
                && physical.imported =>
            {
                "it is one of a history's two images, which swap each frame".into()
            }
            _ if physical.imported => "it outlives the frame, so it has memory of its own".into(),
            (_, None) => "no draw or dispatch that runs uses it, so it has no memory".into(),
            (Origin::Renamed(node), _) if self.frame.resources()[physical.resource.index()].import.is_some() => {
                format!(
                    "`{}` writes `{name}` here, so that a later pass can read it and write to the import with no copy",
                    self.pass(node)
                )
            }
            (Origin::Renamed(node), _) => format!(
                "`{}` reads `{name}` and overwrites all of it, so it writes to this new version and needs no copy",
                self.pass(node)
            ),
            (Origin::Snapshot(node), _) => format!(
                "`{}` reads `{name}` and must write to it in place, so it reads a copy from before the pass",
                self.pass(node)
            ),
            (Origin::Declared, _) if physical.usages.is_fleeting() => {
                "it never leaves its render pass, so a tiled GPU gives it no memory, and others have it right after"
                    .into()
            }
            (Origin::Declared, _) if self.compiled.options.reference => "the reference frame shares no memory".into(),
            (Origin::Declared, Some(placed)) if placed.needs.dedicated => "the driver wants it in its own heap".into(),
            (Origin::Declared, _) => "it is transient, so others can have its memory before and after its uses".into(),
        }
    }

    fn label(&self, physical: PhysicalId) -> String {
        match self.compiled.plan.physicals[physical.index()].origin {
            Origin::Snapshot(_) => format!("the snapshot of `{}`", self.resource(physical)),
            Origin::Declared | Origin::Renamed(_) => format!("`{}`", self.resource(physical)),
        }
    }

    /// The cause of a clear, and its remedy.
    pub fn clear(&self, target: PhysicalId, poison: bool) -> (String, String) {
        let name = self.label(target);
        if poison {
            return (format!("nothing may read {name} now, so it is filled with garbage"), String::new());
        }
        let remedy = match self.compiled.plan.physicals[target.index()].extent.image() {
            Some(_) => "write every texel first: in a fragment pass, or in a compute pass that stores at its own id",
            None => "make the buffer smaller, or `persistent` if its passes do not need it zeroed",
        };
        (format!("{name} is needed before all of it is written, so it is filled with its clear value"), remedy.into())
    }

    /// The cause of the copy that fills a snapshot, and its remedy.
    pub fn copy(&self, snapshot: PhysicalId) -> (String, String) {
        let (plan, name) = (&self.compiled.plan, self.resource(snapshot));
        let physical = &plan.physicals[snapshot.index()];
        let Origin::Snapshot(node) = physical.origin else { return Default::default() };
        let pass = &self.frame.passes()[self.compiled.batches[plan.nodes[node.index()].batch as usize].start as usize];
        let uses = || self.frame.uses(pass).iter().filter(|used| used.resource == physical.resource);
        let overwrites = uses().any(|used| used.contents != Contents::Keep);
        let is_import = self.frame.resources()[physical.resource.index()].import.is_some();
        let (cause, remedy) = match () {
            () if self.compiled.options.reference => ("the reference frame writes everything in place", ""),
            () if self.compiled.copied_part(snapshot).is_some() => ("changes only part of it", ""),
            () if pass.bounds.is_some() && uses().any(|used| !used.usage.writes() && used.reach == Use::ANYWHERE) => (
                "changes only part of it, but may read any of it",
                "give that input a `reach`, so that only the texels around its rectangle are copied",
            ),
            () if pass.bounds.is_some() => ("has bounds that cover all of it", "give it a smaller box"),
            () if overwrites && is_import => (
                "is the only pass to overwrite an image that outlives the frame",
                "blend in place of reading the target, or let the graph own the image",
            ),
            () if overwrites => ("overwrites only some of its mips or layers", "write to another target"),
            () => (
                "may leave some of its pixels as they are, in a way that a new version could not",
                "write to another target, or give the pass `bounds` and the input a `reach`",
            ),
        };
        let joint = if self.compiled.options.reference { ", and" } else { " and" };
        (format!("`{}` reads `{name}`{joint} {cause}, so it reads a copy", self.pass(node)), remedy.into())
    }

    /// `queue` is the one that records it.
    pub fn barrier(&self, barrier: &Barrier, queue: Queue) -> String {
        let name = self.label(barrier.physical);
        match barrier.queues {
            Some([from, to]) if from == queue => return format!("{name} is released to the {to} queue"),
            Some([from, _]) => return format!("{name} is acquired from the {from} queue"),
            None => {}
        }
        match barrier.hazard {
            Hazard::FirstUse if barrier.src.layout == barrier.dst.layout => {
                format!("{name} waits for earlier frames to finish with its memory")
            }
            Hazard::FirstUse => format!("{name} needs a layout for its first use"),
            Hazard::Aliasing => format!("{name} takes over memory, and waits for what was there to be finished with"),
            Hazard::ReadAfterWrite => format!("a read of {name} must see the write before it"),
            Hazard::WriteAfterRead => format!("a write to {name} must wait for the reads before it"),
            Hazard::WriteAfterWrite => format!("a write to {name} must follow the write before it"),
            Hazard::LayoutChange => format!("the next read of {name} needs another layout than the last one"),
            Hazard::Handover => format!("{name} goes to the host, in the state that the host asked for"),
            Hazard::Untouched => format!("no pass uses {name} between the host's last use and its next"),
            Hazard::QueueChange => format!("{name} comes to the {queue} queue, which does not need its contents"),
        }
    }

    pub fn split(&self, split: Split) -> String {
        match split {
            Split::Boundary => "it is the first since the start of a camera or a cut point".into(),
            Split::OtherWork => "a dispatch, copy or clear comes between it and the render pass before".into(),
            Split::Attachments => "its attachments differ from those of the render pass before".into(),
            Split::Clears => "it clears an attachment, which only the start of a render pass can do".into(),
            Split::Resolves => "the render pass before resolves samples that this one goes on to change".into(),
            Split::Barrier(physical) => {
                format!("`{}` needs a barrier, which cannot go inside a render pass", self.resource(physical))
            }
            Split::Secondary => "a pass that is recorded into secondary command buffers shares no render pass".into(),
            Split::Reference => "the reference frame merges nothing".into(),
        }
    }
}
