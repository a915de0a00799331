//! The compiler's entry point and its plan cache.

use std::sync::atomic::{AtomicU64, Ordering};

use super::{
    CompileError, Compiled, Declarations, MAX_CAMERAS, Memory, Options, PassId, Plan,
    error::Fault,
    steps::{self, Decider, Regions, Scratch, Setting, Structure},
};

/// How many plans are kept beside the current one.
const CACHED_PLANS: usize = 7;

/// Turns declarations into plans. Keep one: it reuses its memory and remembers recent plans.
#[derive(Default)]
pub struct Compiler {
    /// Applies from the next compilation.
    pub options: Options,
    compiled: Compiled,
    /// The key of `compiled.plan`.
    structure: Structure,
    incoming: Structure,
    /// The most recently used is last.
    cache: Vec<(Structure, Plan)>,
    decider: Decider,
    regions: Regions,
    scratch: Scratch,
}

impl Compiler {
    /// A compiler with these options.
    pub fn new(options: Options) -> Self {
        Self { options, ..Self::default() }
    }

    /// The result of the last compilation. After an error it is empty.
    pub fn compiled(&self) -> &Compiled {
        &self.compiled
    }

    /// How many plans it holds.
    pub fn cached_plans(&self) -> usize {
        self.cache.len() + 1
    }

    /// Compiles one frame.
    pub fn compile(&mut self, frame: &Declarations, memory: &mut dyn Memory) -> Result<&Compiled, CompileError> {
        if let Err(error) = self.try_compile(frame, memory) {
            self.compiled = Compiled::default();
            self.structure = Structure::default();
            return Err(error);
        }
        Ok(&self.compiled)
    }

    fn try_compile(&mut self, frame: &Declarations, memory: &mut dyn Memory) -> Result<(), CompileError> {
        if frame.cameras().len() > MAX_CAMERAS {
            return Err(CompileError::TooManyCameras(frame.cameras().len()));
        }
        if let Some(camera) = frame.cameras().iter().position(|camera| camera.size.contains(&0)) {
            return Err(CompileError::EmptyCamera(frame.camera_name(camera).into()));
        }
        for &(camera, size) in frame.render_sizes() {
            let fits = |most: [u32; 2]| (0..2).all(|side| (1..=most[side]).contains(&size[side]));
            if !frame.cameras().get(camera).is_some_and(|camera| fits(camera.size)) {
                return Err(CompileError::RenderSize(camera));
            }
        }
        self.compiled.options = self.options;
        self.find_plan(frame, memory).map_err(|fault| self.name(frame, fault))?;
        frame.fused().clone_into(&mut self.compiled.fused);
        self.compiled.render_areas.clear();
        self.compiled.copied.clear();
        // Only a box can make one pixel differ from another in whether it is needed.
        if self.decider.saw_bounds() && self.structure.heeds_regions() {
            self.regions.narrow(&self.structure, frame, &mut self.compiled);
        }
        Ok(())
    }

    #[inline]
    fn find_plan(&mut self, frame: &Declarations, memory: &mut dyn Memory) -> Result<(), Fault> {
        let caching = !(self.options.uncached || self.options.reference) && self.compiled.plan.id != 0;
        let decided = caching
            && self.structure.has_setting(frame, Setting::new(frame, self.options, memory))
            && self.decider.decide(&self.structure, frame, &mut self.compiled)?;
        self.compiled.cached = decided && self.decider.agrees_with(&self.structure);
        if self.compiled.cached { Ok(()) } else { self.change_plan(frame, memory, caching, decided) }
    }

    #[inline(never)]
    fn change_plan(
        &mut self,
        frame: &Declarations,
        memory: &mut dyn Memory,
        caching: bool,
        decided: bool,
    ) -> Result<(), Fault> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);

        self.incoming.read(frame, Setting::new(frame, self.options, memory));
        if !decided {
            self.decider.decide(&self.incoming, frame, &mut self.compiled)?;
        }
        self.decider.complete(&mut self.incoming);
        self.compiled.cached = caching && self.recall(frame);
        if self.compiled.cached {
            self.structure.take_sizes(&mut self.incoming);
            return Ok(());
        }
        std::mem::swap(&mut self.structure, &mut self.incoming);
        self.structure.keep_resources(frame);
        self.compiled.plan.id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        steps::run(&self.structure, memory, &mut self.scratch, &mut self.compiled.plan)
    }

    /// Makes the plan for the incoming structure current, or else makes room for it. Keys are compared in full.
    fn recall(&mut self, frame: &Declarations) -> bool {
        let hit = self.cache.iter().rposition(|(structure, _)| structure.is(&self.incoming, frame));
        let (structure, plan) = match hit {
            Some(index) => self.cache.remove(index),
            None if self.cache.len() == CACHED_PLANS => self.cache.remove(0),
            None => Default::default(),
        };
        let previous = std::mem::replace(&mut self.structure, structure);
        self.cache.push((previous, std::mem::replace(&mut self.compiled.plan, plan)));
        hit.is_some()
    }

    #[cold]
    fn name(&self, frame: &Declarations, fault: Fault) -> CompileError {
        match fault {
            Fault::Resource(resource, problem) => {
                CompileError::Resource { resource, name: frame.resource_name(resource).into(), problem }
            }
            Fault::Batch(batch, problem) => {
                self.name(frame, Fault::Pass(PassId(self.compiled.batches[batch].start), problem))
            }
            Fault::Pass(pass, problem) => CompileError::Pass { pass, name: frame.pass_name(pass).into(), problem },
        }
    }
}
