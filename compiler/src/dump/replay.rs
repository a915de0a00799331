//! From a dump back to the compiler's input.

use std::time::Duration;

use framewright_schema::Location;
use glam::{Mat4, Vec3};
use rustc_hash::FxHashMap;

use super::{
    Dump, DumpError, Extent, Input, Note, Number, PassInput, PassKind, Queue, ResourceInput, ShapeInput, SizeInput,
    State, UseInput, words::parse_flags,
};
use crate::graph::{
    self, Aabb, Camera, CameraMask, ClearValue, Compiler, Declarations, Handover, ImageDesc, Import, Memory, Options,
    PassId, Queues, Raw, Requirements, Resource, ResourceId, Shape, Size, Usages, Use,
};

/// The most [`work`] that compiling a dump may take: about ten times that of 65,536 decals for one camera.
const MAX_WORK: f64 = 2e7;
/// No device has a larger resource or alignment, and sums of these cannot overflow.
const MAX_RESOURCE_BYTES: u64 = 1 << 40;

/// The compiler's input, rebuilt from a dump.
pub struct Replay {
    /// The frame.
    pub frame: Declarations,
    /// How it was compiled.
    pub options: Options,
    /// The sizes, alignments and queues that it was compiled with.
    pub memory: Box<dyn Memory>,
}

impl Dump {
    /// The input that gives this dump's plan.
    pub fn replay(&self) -> Result<Replay, DumpError> {
        let input = &self.declarations;
        let super::OptionsInput { reference, shuffle, poison } = input.options;
        let frame = input.frame().map_err(DumpError::Inconsistent)?;
        if work(&frame, input) > MAX_WORK {
            return Err(DumpError::TooComplex);
        }
        let memory = Recorded::new(input, self.estimated).map_err(DumpError::Inconsistent)?;
        Ok(Replay { frame, options: Options { reference, shuffle, poison, uncached: true }, memory: Box::new(memory) })
    }

    /// Compiles the declarations again, and keeps what was noted and measured. An unedited dump gives itself.
    pub fn recompile(&self) -> Result<Self, DumpError> {
        let Replay { frame, options, mut memory } = self.replay()?;
        let mut compiler = Compiler::new(options);
        let compiled = compiler.compile(&frame, memory.as_mut())?;

        let cameras = [None].into_iter().chain((0..).map(Some));
        let noted: FxHashMap<_, _> = cameras
            .zip(self.sections())
            .flat_map(|(camera, section)| section.passes.iter().map(move |pass| ((pass.declared, camera), pass)))
            .collect();
        let fresh = Self::new(&frame, compiled, memory.as_ref(), |id, camera, note| {
            let Some(pass) = noted.get(&(id.0, camera)) else { return };
            note.feature.clone_from(&pass.feature);
            note.kind.clone_from(&pass.kind);
            note.phase = pass.phase;
            note.statistics.clone_from(&pass.statistics);
            note.unfused.clone_from(&pass.unfused);
            note.location = pass.file.as_deref().map(|file| Location::new(file, pass.line.unwrap_or(0), 0));
            if pass.status == compiled.status(id, camera.unwrap_or(0)).into() {
                let gpu_time = pass.gpu_ms.map(|ms| Duration::from_nanos((ms * 1e6).round() as u64));
                *note = Note { why: pass.why.clone(), shaded: pass.shaded, gpu_time, ..note.clone() };
            }
        });
        let fresh = Self { pictures: self.pictures.clone(), ..fresh };
        Ok(Self { device: self.device.clone(), cpu: self.cpu.clone(), diagnostics: self.diagnostics.clone(), ..fresh })
    }
}

/// An upper estimate of the compiler's work. A few bytes of JSON can ask for a lot, so the file's size is no bound.
fn work(frame: &Declarations, input: &Input) -> f64 {
    let subresources = |resource: &Resource| match resource.shape {
        Shape::Image(desc) => f64::from(desc.mips.min(17)) * f64::from(desc.layers),
        Shape::Buffer(_) | Shape::Structure(..) => 1.0,
    };
    let uses = frame.passes().iter().flat_map(|pass| frame.uses(pass));
    let used = uses.filter_map(|used| frame.resources().get(used.resource.index()));
    let tracking: f64 = frame.resources().iter().chain(used).map(subresources).sum();
    // The uses of one pass are compared with each other.
    let comparing: f64 = frame.passes().iter().map(|pass| (frame.uses(pass).len() as f64 + 1.0).powi(2)).sum();
    // Whatever does not fit in one heap is packed again for the next.
    let resources = frame.resources().len() as f64;
    let largest = input.memory.iter().map(|needs| needs.bytes.max(needs.align)).max().unwrap_or(MAX_RESOURCE_BYTES);
    let heaps = resources * (largest as f64 / input.max_heap_bytes.unwrap_or(u64::MAX) as f64).min(1.0);
    // Each resource that is placed may shift the lists of holes and of occupants, a thousand entries to a step.
    let shifting = resources * resources / 1000.0;
    (tracking + comparing + shifting + resources * heaps) * frame.cameras().len().max(1) as f64
}

impl Input {
    fn frame(&self) -> Result<Declarations, String> {
        let mut frame = Declarations::default();
        frame.set_threads(self.threads.unwrap_or(1));
        let matrix = |numbers: &[Number; 16]| Mat4::from_cols_array(&numbers.map(|number| number.0));
        for camera in &self.cameras {
            let (view, proj) = (matrix(&camera.view), matrix(&camera.proj));
            let index = frame.camera(&camera.name, Camera { size: camera.size, view, proj });
            camera.render_size.into_iter().for_each(|size| frame.set_render_size(index, size));
        }
        for (index, resource) in self.resources.iter().enumerate() {
            let parsed = resource.parse().map_err(|problem| format!("in resource `{}`, {problem}", resource.name))?;
            let is_previous = index < frame.resources().len();
            if !(is_previous || resource.history) {
                frame.resource(&resource.name, parsed);
                continue;
            }
            if !is_previous {
                frame.history(&resource.name, parsed);
            }
            if frame.resources()[index] != parsed || frame.resources().len() > self.resources.len() {
                return Err(format!("resource `{}` is not what a history declares", resource.name));
            }
        }
        for (id, resource) in (0..).map(ResourceId).zip(&self.resources).filter(|(_, it)| !it.unwanted.is_empty()) {
            frame.set_unwanted(id, mask(self.cameras.len(), &resource.unwanted)?);
        }
        for pass in &self.passes {
            pass.declare(&mut frame).map_err(|problem| format!("in pass `{}`, {problem}", pass.name))?;
        }
        Ok(frame)
    }
}

impl ResourceInput {
    fn parse(&self) -> Result<Resource, String> {
        let shape = match self.shape {
            ShapeInput::Buffer(bytes) => Shape::Buffer(bytes),
            ShapeInput::Structure(level, bytes) => Shape::Structure(level.into(), bytes),
            ShapeInput::Image { format, ref size, mips, layers, kind, samples } => {
                let size = match *size {
                    SizeInput::Scaled(scale) => Size::Scaled(scale.0),
                    SizeInput::Fixed(size) => Size::Fixed(size),
                    SizeInput::Dynamic(scale) => Size::Dynamic(scale.0),
                };
                Shape::Image(ImageDesc { format, size, mips, layers, kind: kind.into(), samples: samples.unwrap_or(1) })
            }
        };
        let import = match &self.import {
            Some([entry, exit]) => Some(Import { entry: entry.parse()?, exit: exit.parse()? }),
            None => None,
        };
        Ok(Resource { shape, per_camera: self.per_camera, clear: ClearValue(self.clear), import })
    }
}

impl PassInput {
    fn declare(&self, frame: &mut Declarations) -> Result<(), String> {
        let count = frame.cameras().len();
        let mask = |cameras| mask(count, cameras);
        let mut handovers = Vec::new();
        for handover in &self.handovers {
            let give = handover.give.as_ref().map(State::parse).transpose()?;
            handovers.push(Handover { resource: ResourceId(handover.resource), give, take: handover.take.parse()? });
        }
        let mut pass = match self.kind {
            PassKind::Cut => frame.cut(&self.name, &handovers),
            kind if handovers.is_empty() => frame.pass(&self.name, kind.into()),
            _ => return Err("there are handovers, which only a cut can have".into()),
        };
        for used in &self.uses {
            let parsed = used.parse()?;
            pass = match &used.raw {
                Some(raw) => pass.uses_raw(parsed, Raw { state: raw.state.parse()?, flags: raw.flags }),
                None => pass.uses(parsed),
            };
        }
        if self.keep {
            pass = pass.keep();
        }
        if self.secondary {
            pass = pass.secondary();
        }
        if self.multiview {
            pass = pass.multiview();
        }
        let corners = self.bounds.map(|corners| corners.map(|corner| Vec3::from(corner.map(|number| number.0))));
        let id = pass.id();
        pass.scope(self.scope.into())
            .pixelwise(self.grain.unwrap_or(0))
            .margin(self.margin.unwrap_or(0))
            .queue(self.queue.unwrap_or(Queue::Graphics).into())
            .cameras(!mask(&self.filtered)?)
            .idle(mask(&self.idle)?)
            .empty(mask(&self.empty)?)
            .failed(mask(&self.failed)?)
            .bounds(corners.map(|[min, max]| Aabb { min, max }));
        if self.cached {
            frame.cache(id);
        }
        let Some(fusion) = &self.fusion else { return Ok(()) };
        let run: Vec<PassId> = fusion.passes.iter().copied().map(PassId).chain([id]).collect();
        let follows = frame.fused().last().is_none_or(|&(_, earlier)| earlier < run[0]);
        if !(follows && run.is_sorted_by(|a, b| a < b) && self.kind == PassKind::Graphics) {
            return Err("the passes that are fused are not the ones before a draw".into());
        }
        frame.fuse(&run, fusion.uses.iter().map(UseInput::parse).collect::<Result<Vec<_>, _>>()?);
        Ok(())
    }
}

impl UseInput {
    fn parse(&self) -> Result<Use, String> {
        Ok(Use {
            resource: ResourceId(self.resource),
            usage: self.usage.into(),
            contents: self.contents.into(),
            shaders: parse_flags(&self.shaders)?,
            range: self.range.into(),
            reach: self.reach.unwrap_or(Use::ANYWHERE),
        })
    }
}

/// `count` is how many cameras the frame has.
fn mask(count: usize, cameras: &[u8]) -> Result<CameraMask, String> {
    match cameras.iter().find(|&&camera| usize::from(camera) >= count.clamp(1, graph::MAX_CAMERAS)) {
        Some(camera) => Err(format!("there is no camera {camera}")),
        None => Ok(cameras.iter().fold(0, |mask, camera| mask | 1 << camera)),
    }
}

/// The answers that the original source of sizes gave.
struct Recorded {
    answers: FxHashMap<(graph::Extent, Usages), Requirements>,
    max_heap_bytes: u64,
    queues: Queues,
    identity: u64,
}

impl Recorded {
    fn new(input: &Input, estimated: bool) -> Result<Self, String> {
        let mut answers = FxHashMap::default();
        for &super::MemoryInput { extent, ref usages, raw_flags, fleeting, bytes, align, class, dedicated } in
            &input.memory
        {
            if ![bytes, align].iter().all(|number| (1..=MAX_RESOURCE_BYTES).contains(number)) {
                return Err(format!("the size and alignment of a {extent} must be from 1 byte to 1 TiB"));
            }
            let mut set = Usages::default();
            usages.iter().for_each(|&usage| set.insert(usage.into()));
            set.raw_flags = raw_flags.unwrap_or(0);
            if fleeting {
                set.set_fleeting();
            }
            answers.insert((extent.into(), set), Requirements { bytes, align, class, dedicated });
        }
        let [compute, transfer] = [Queue::Compute, Queue::Transfer].map(|queue| input.queues.contains(&queue));
        let max_heap_bytes = input.max_heap_bytes.unwrap_or(u64::MAX);
        // The replay's options turn caching off, so the identity only has to tell estimates from the rest.
        Ok(Self { answers, max_heap_bytes, queues: Queues { compute, transfer }, identity: (!estimated).into() })
    }
}

impl Memory for Recorded {
    fn identity(&self) -> u64 {
        self.identity
    }

    fn requirements(&mut self, extent: &graph::Extent, usages: Usages) -> Result<Requirements, String> {
        match self.answers.get(&(*extent, usages)) {
            Some(needs) => Ok(*needs),
            None if self.identity == 0 => graph::Estimates.requirements(extent, usages),
            None => Err(format!("the dump has no driver's size for a {} that is used this way", Extent::from(*extent))),
        }
    }

    fn max_heap_bytes(&self) -> u64 {
        self.max_heap_bytes
    }

    fn queues(&self) -> Queues {
        self.queues
    }
}
