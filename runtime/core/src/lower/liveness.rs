//! Which passes matter, as far as the declarations alone can tell.
//!
//! The graph's compiler culls exactly, but fusion, caching and lazy histories have to be settled before it runs. So this
//! walks the frame backwards too, with one mask of cameras for each whole resource. Where it is unsure, a pass is live.

use framewright_compiler::graph::{CameraMask, Contents, Declarations, Pass, PassId, ResourceId, Scope, Shape};

#[derive(Default)]
pub(super) struct Liveness {
    /// For each resource, the cameras for which something later in the walk's frame needs it.
    pub needed: Vec<CameraMask>,
    /// For each resource, the cameras for which a live pass reads it.
    pub read: Vec<CameraMask>,
    /// For each pass, the cameras for which it is live.
    pub live: Vec<CameraMask>,
}

impl Liveness {
    /// Starts from the frame's end, where each import is needed for the cameras that `wanted` gives.
    pub fn start(&mut self, graph: &Declarations, wanted: impl Fn(ResourceId) -> CameraMask) {
        let resources = (0..).map(ResourceId).zip(graph.resources());
        self.needed.clear();
        self.needed.extend(resources.map(|(id, resource)| resource.import.map_or(0, |_| wanted(id))));
        self.read.clear();
        self.read.resize(self.needed.len(), 0);
        self.live.clear();
        self.live.resize(graph.passes().len(), 0);
    }

    /// The passes from the last to take effect to the first.
    pub fn backwards(graph: &Declarations) -> impl Iterator<Item = (PassId, &Pass)> {
        [Scope::After, Scope::EachCamera, Scope::Before].into_iter().flat_map(move |scope| {
            let passes = (0..graph.passes().len() as u32).map(PassId).zip(graph.passes());
            passes.rev().filter(move |(_, pass)| pass.scope == scope)
        })
    }

    /// Those of `cameras` for which something needs what a pass writes.
    pub fn wants(&self, graph: &Declarations, pass: &Pass, cameras: CameraMask) -> CameraMask {
        let needs = |resource: ResourceId| match graph.resources().get(resource.index()) {
            Some(known) if known.per_camera => self.needed[resource.index()],
            Some(_) if pass.scope != Scope::EachCamera && self.needed[resource.index()] == 0 => 0,
            // The next camera may read what this one writes.
            _ => CameraMask::MAX,
        };
        let written = graph.uses(pass).iter().filter(|used| used.usage.writes());
        cameras & if pass.keep { CameraMask::MAX } else { written.fold(0, |all, used| all | needs(used.resource)) }
    }

    /// Moves back past a pass, which is skipped for the `quiet` cameras.
    pub fn pass(&mut self, graph: &Declarations, id: PassId, pass: &Pass, quiet: CameraMask) {
        // Whether meshes are culled depends on the mode, so an empty pass counts as live.
        let live = self.wants(graph, pass, pass.cameras & !(pass.failed | quiet));
        self.live[id.index()] = live;
        let uses =
            || graph.uses(pass).iter().filter_map(|used| Some((used, graph.resources().get(used.resource.index())?)));
        for (used, resource) in uses().filter(|(used, _)| live != 0 && used.contents != Contents::Keep) {
            let is_one_part = !matches!(resource.shape, Shape::Image(desc) if desc.mips > 1 || desc.layers > 1);
            if resource.per_camera && is_one_part && used.slices(&resource.resolve([1, 1])).is_none() {
                self.needed[used.resource.index()] &= !(live & !pass.empty);
            }
        }
        for (used, resource) in uses().filter(|(used, _)| live != 0 && used.contents == Contents::Keep) {
            let cameras = if resource.per_camera { live } else { CameraMask::MAX };
            self.needed[used.resource.index()] |= cameras;
            self.read[used.resource.index()] |= cameras;
        }
    }
}
