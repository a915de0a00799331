//! What one subresource's next use has to wait for, and the narrowest barrier that does so.

use crate::graph::{Access, Hazard, Layout, Stages, State};

/// What the frame has done with a subresource since it began, or since the host last had it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Touched {
    /// A transient resource before its first use.
    #[default]
    Never,
    OnlyByHost,
    Read,
    /// Written, or changed in layout.
    Written,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Pending {
    pub layout: Layout,
    /// The last write, or the stages that the last layout transition came before.
    pub write_stages: Stages,
    pub write_access: Access,
    /// The reads since then. The write is visible to each of these accesses in each of these stages.
    read_stages: Stages,
    read_access: Access,
    pub touched: Touched,
}

/// The two sides of a barrier, and its cause.
pub(super) type Dependency = (State, State, Hazard);

impl Pending {
    #[inline]
    pub fn after(state: State, touched: Touched) -> Self {
        let write_access = state.access.writes();
        let (read_stages, read_access) =
            if write_access.is_empty() { (state.stages, state.access) } else { Default::default() };
        Self { layout: state.layout, write_stages: state.stages, write_access, read_stages, read_access, touched }
    }

    /// What a write must wait for. Reads have already waited for the last write, so they stand in for it.
    #[inline]
    pub fn latest(&self) -> State {
        let (stages, access) = match self.read_stages.is_empty() {
            true => (self.write_stages, self.write_access),
            false => (self.read_stages, Access::empty()),
        };
        State { stages, access, layout: self.layout }
    }

    #[inline]
    fn is_visible_to(&self, read: State) -> bool {
        self.read_stages.cover(read.stages) && self.read_access.covers_reads(read.access)
    }

    /// Moves past a pass's use. `discards` says that it has no need of the contents.
    #[inline(always)]
    pub fn advance(&mut self, dst: State, discards: bool) -> Option<Dependency> {
        let only_reads = dst.access.writes().is_empty() && self.layout == dst.layout && self.touched != Touched::Never;
        if only_reads { self.read(dst) } else { Some(self.replace(dst, discards)) }
    }

    /// Moves past the host's next use, after which only that use is remembered.
    pub fn hand_over(&mut self, dst: State) -> Option<Dependency> {
        let there_already = dst.access.writes().is_empty()
            && self.layout == dst.layout
            && self.is_visible_to(dst)
            && dst.stages.cover(self.read_stages);
        let hazard = if self.touched == Touched::OnlyByHost { Hazard::Untouched } else { Hazard::Handover };
        (!there_already).then(|| (self.replace(dst, false).0, dst, hazard))
    }

    #[inline(always)]
    fn read(&mut self, mut dst: State) -> Option<Dependency> {
        if self.touched == Touched::OnlyByHost {
            self.touched = Touched::Read;
        }
        if self.is_visible_to(dst) {
            return None;
        }
        // Visibility is per pair of stage and access, so a new kind of access has to reach the earlier stages too.
        if self.read_access != dst.access {
            (dst.stages, dst.access) = (dst.stages | self.read_stages, dst.access | self.read_access);
        }
        self.read_stages |= dst.stages;
        self.read_access |= dst.access;
        let src = State { stages: self.write_stages, access: self.write_access, layout: dst.layout };
        Some((src, dst, Hazard::ReadAfterWrite))
    }

    #[inline(always)]
    fn replace(&mut self, dst: State, discards: bool) -> Dependency {
        let before = std::mem::replace(self, Self::after(dst, Touched::Written));
        let (mut src, transitions) = (before.latest(), before.layout != dst.layout);
        let hazard = match (dst.access.writes().is_empty(), src.access.is_empty()) {
            _ if src.stages.is_empty() => Hazard::FirstUse,
            _ if before.touched == Touched::Never => Hazard::Aliasing,
            _ if before.layout == Layout::UNDEFINED && transitions => Hazard::FirstUse,
            (false, true) => Hazard::WriteAfterRead,
            (false, false) => Hazard::WriteAfterWrite,
            (true, true) => Hazard::LayoutChange,
            (true, false) => Hazard::ReadAfterWrite,
        };
        // A transition needs a stage on each side to be ordered after a semaphore's wait.
        if src.stages.is_empty() {
            src.stages = dst.stages;
        }
        if transitions && discards {
            src.layout = Layout::UNDEFINED;
        }
        (src, dst, hazard)
    }
}
