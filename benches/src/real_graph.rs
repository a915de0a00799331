//! Compiles a frame that was captured from a game, at this device's sizes, and checks the plan.
//!
//! The file lists resources, and each pass's accesses under vk-sync's names. A frame that traces rays needs a device
//! that can.

use std::path::Path;

use framewright_compiler::check::check;
use framewright_schema::Format;
use framewright_vulkan::{Executor, Features, graph::*};
use serde::Deserialize;

use crate::{
    Bench, Result,
    timing::{cpu_time, interleave},
};

#[derive(Deserialize)]
struct File {
    resources: Vec<Captured>,
    passes: Vec<Vec<CapturedAccess>>,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Captured {
    Image { vk_format: i32, size: [u32; 3], mips: u8, layers: u16 },
    Buffer { bytes: u64, host_visible: bool },
    AccelerationStructure { bytes: u64 },
}

#[derive(Deserialize)]
struct CapturedAccess {
    resource: u32,
    access: String,
    mips: Option<(u8, u8)>,
    layers: Option<(u16, u16)>,
}

impl CapturedAccess {
    fn usage(&self) -> Result<Usage> {
        // The first that the name contains.
        const USAGES: &[(&str, Usage)] = &[
            ("AccelerationStructureBuildRead", Usage::BuildInput),
            ("AccelerationStructureBuildWrite", Usage::Build),
            ("AccelerationStructureBufferWrite", Usage::BuildScratch),
            ("ReadAccelerationStructure", Usage::Traced),
            ("ColorAttachment", Usage::Color),
            ("DepthStencilAttachmentReadWrite", Usage::DepthWrite),
            ("DepthStencilAttachmentWrite", Usage::DepthWrite),
            ("DepthStencilAttachmentRead", Usage::DepthRead),
            ("TransferRead", Usage::TransferRead),
            ("TransferWrite", Usage::TransferWrite),
            ("IndirectBuffer", Usage::Indirect),
            ("IndexBuffer", Usage::Index),
            ("VertexBuffer", Usage::Vertex),
            ("SampledImage", Usage::Sampled),
            ("UniformBuffer", Usage::Uniform),
            ("Write", Usage::StorageWrite),
            ("Read", Usage::StorageRead),
        ];
        let found = USAGES.iter().find(|(part, _)| self.access.contains(part));
        Ok(found.ok_or_else(|| format!("unknown access `{}`", self.access))?.1)
    }

    fn to_use(&self, resources: &[Captured], draws: bool) -> Result<Use> {
        let depth = matches!(resources.get(self.resource as usize), Some(Captured::Image { vk_format, .. })
            if Format::from_any_vk(*vk_format).is_some_and(Format::is_depth));
        let usage = match self.usage()? {
            Usage::StorageRead if depth => Usage::Sampled,
            usage => usage,
        };
        let mut used = Use::new(ResourceId(self.resource), usage);
        (used.range.mip, used.range.mips) = self.mips.unwrap_or((0, used.range.mips));
        (used.range.layer, used.range.layers) = self.layers.unwrap_or((0, used.range.layers));
        Ok(match &self.access {
            _ if usage == Usage::Build => used.overwrite(),
            name if name.starts_with("VertexShader") => used.by(Shaders::VERTEX),
            name if name.starts_with("AnyShader") && draws => used.by(Shaders::VERTEX | Shaders::FRAGMENT),
            _ => used,
        })
    }
}

/// The frame, ready to be declared again and again.
struct Graph {
    resources: Vec<Resource>,
    passes: Vec<(PassKind, Vec<Use>)>,
}

impl Graph {
    fn new(file: &File) -> Result<Self> {
        let mut passes = Vec::new();
        for accesses in &file.passes {
            let has = |part| accesses.iter().any(|it| it.access.contains(part));
            let (draws, copies) = (has("Attachment"), has("Transfer"));
            let kind = if draws {
                PassKind::Graphics
            } else if copies {
                PassKind::Transfer
            } else if has("RayTracingShader") {
                PassKind::RayTracing
            } else {
                PassKind::Compute
            };
            let mut uses = Vec::new();
            for access in accesses {
                let used = access.to_use(&file.resources, draws)?;
                // A storage binding has one mip.
                let each_mip = matches!(used.usage, Usage::StorageRead | Usage::StorageWrite);
                let mips = (used.range.mip..).take(if each_mip { used.range.mips.into() } else { 1 });
                for part in mips.map(|mip| if each_mip { used.mip(mip) } else { used }) {
                    uses.extend((!uses.contains(&part)).then_some(part));
                }
            }
            passes.push((kind, uses));
        }
        let resources = (0..).zip(&file.resources).map(|(id, captured)| resource(captured, ResourceId(id), &passes));
        Ok(Self { resources: resources.collect::<Result<_>>()?, passes })
    }

    fn declare(&self, frame: &mut Declarations) {
        frame.clear();
        for &resource in &self.resources {
            frame.resource("captured", resource);
        }
        for (kind, uses) in &self.passes {
            uses.iter().fold(frame.pass("captured", *kind).scope(Scope::Before), |pass, &used| pass.uses(used));
        }
    }
}

/// It is imported if the host sees it, it is read before it is written, or nothing reads its last write.
fn resource(captured: &Captured, id: ResourceId, passes: &[(PassKind, Vec<Use>)]) -> Result<Resource> {
    let (resource, state) = match *captured {
        Captured::Image { vk_format, size, mips, layers } => {
            let format = Format::from_any_vk(vk_format).ok_or_else(|| format!("unknown format {vk_format}"))?;
            let kind = if size[2] > 1 { ImageKind::D3 } else { ImageKind::D2 };
            (
                Resource::image(ImageDesc { format, size: Size::Fixed(size), mips, layers, kind, samples: 1 }),
                resting(format),
            )
        }
        Captured::AccelerationStructure { bytes } => {
            let is_traced =
                passes.iter().flat_map(|(_, uses)| uses).any(|it| (it.resource, it.usage) == (id, Usage::Traced));
            (Resource::structure(if is_traced { Level::Top } else { Level::Bottom }, bytes), State::UNDEFINED)
        }
        Captured::Buffer { bytes, .. } => {
            (Resource::buffer(bytes.checked_next_multiple_of(4).unwrap_or(bytes)), State::UNDEFINED)
        }
    };
    let uses = passes.iter().flat_map(|(_, uses)| uses).filter(|used| used.resource == id);
    let writes: Vec<bool> = uses.map(|used| used.usage.writes()).collect();
    let transient = (writes.first(), writes.last()) == (Some(&true), Some(&false))
        && !matches!(captured, Captured::Buffer { host_visible: true, .. });
    Ok(if transient { resource } else { resource.imported(state, state) }.frame_wide())
}

pub fn run(bench: &mut Bench, path: &Path) -> Result<()> {
    let graph = Graph::new(&serde_json::from_slice(&std::fs::read(path)?)?)?;
    let compiler = Compiler::new(Options { uncached: true, ..Options::default() });
    let mut state = [(Declarations::default(), compiler, Executor::new(bench.gpu_with(Features::NATIVE)?.device()))];
    let times = interleave(&mut state, bench.options.rounds, |(frame, compiler, executor), _| {
        cpu_time(|| {
            graph.declare(frame);
            Ok(compiler.compile(frame, executor).map(drop)?)
        })
    })?;
    let [(frame, compiler, _)] = state;
    check(&frame, compiler.compiled())?;

    let (plan, passes) = (&compiler.compiled().plan, graph.passes.len().max(1));
    let case = path.file_stem().unwrap_or_default().to_string_lossy();
    // Writes to memory that changes hands are made available in a call of their own.
    let flushes = |barrier: &Barrier| barrier.hazard == Hazard::Aliasing && !barrier.src.access.is_empty();
    let calls_for = |step: &Step| match step {
        Step::Barriers(span) => 1 + usize::from(span.of(&plan.barriers).iter().any(flushes)),
        other => usize::from(*other == Step::FullBarrier),
    };
    let calls = plan.steps.iter().map(calls_for).sum::<usize>() + usize::from(!plan.leftover.access.is_empty());
    let detail = format!("{} to declare and compile a pass; the plan passes the checker", times[0].each(passes));
    bench.report.add("graph_compile_us", &case, times[0].quartiles(1e6 / passes as f64)[1], &detail);
    let detail = format!("{} barriers for {passes} passes", plan.barriers.len());
    bench.report.add("graph_barrier_calls", &case, calls as f64, &detail);
    bench.report.add("graph_vs_unaliased", &case, plan.heap_bytes() as f64 / plan.unaliased_bytes().max(1) as f64, "");
    bench.report.add_memory(&case, plan);
    Ok(())
}
