//! Makes up for what a host lacks, with passes of the ordinary kind that are added only while a feature needs them.
//!
//! Normals and the camera's motion are worked out from depth. A stencil comes with a copy of the depth, which stands in
//! for the host's during each phase that has a stencil test. Under a render scale, passes that draw at full size get a
//! copy that is scaled up.

use std::collections::hash_map::Entry;

use framewright_schema::{
    Blend, BuiltinMesh, Channel, Cull, DepthCompare, Diagnostic, Format, Keyword, Phase, RenderState,
};
use rustc_hash::FxHashMap;

use super::lifecycle::{Live, lists};
use crate::{
    assets::{Assets, ShaderId},
    pass::{
        Budget, DepthNeed, Desk, GeometryGroup, Instances, Links, Pass, PassList, Source, SurfaceProgram, TargetDesc,
        View,
    },
};

/// The shaders that are worth compiling ahead for a host that lacks each channel.
const SHADERS: [(Channel, &str); 4] = [
    (Channel::Normal, "supplied/normal"),
    (Channel::Motion, "supplied/motion"),
    (Channel::Depth, "supplied/depth"),
    (Channel::Depth, "supplied/samples"),
];

/// What a pass does. A depth copy goes from one image to another, and has so many samples.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Job {
    Derive(Channel),
    CopyDepth(Source, Source, u8),
}

pub(super) struct Supplies {
    pub list: PassList,
    /// Building a pass allocates, so each is kept.
    passes: FxHashMap<(Job, Phase), Pass>,
}

impl Default for Supplies {
    fn default() -> Self {
        let mut list = PassList::default();
        list.is_supplier = true;
        Self { list, passes: FxHashMap::default() }
    }
}

pub(super) fn compile_in_background(assets: &mut Assets, supplied: &[bool; Channel::COUNT]) {
    let wanted = SHADERS.iter().filter(|(channel, _)| supplied[*channel as usize]);
    assets.compile_in_background(assets.project.builtins(), wanted.map(|(_, name)| (*name).to_owned()).collect());
}

impl Supplies {
    /// Writes this frame's passes, once every hook has run.
    pub fn write(
        &mut self,
        (host, live): (&mut PassList, &mut [Live]),
        links: &Links,
        assets: &mut Assets,
        budget: Budget<'_>,
    ) -> Result<(), Diagnostic> {
        self.list.clear();
        self.list.resources.begin_frame(budget)?;
        // If only features that are held need these passes, nothing waits for their pipelines either.
        self.list.held = true;
        for channel in [Channel::Normal, Channel::Motion].into_iter().filter(|&it| budget.frame.host.supplies(it)) {
            let is_linked = links.all_images().iter().any(|view| view.source == Source::Channel(channel));
            self.list.held &= !is_linked;
            let uses = lists(live).filter_map(|list| list.first_use(channel).inspect(|_| self.list.held &= list.held));
            if let Some(phase) = uses.chain(is_linked.then_some(Phase::AfterOpaque)).min() {
                self.add(Job::Derive(channel), phase, assets, budget, |assets| derive(assets, channel, phase))?;
            }
        }
        let (has_stencil, is_scaled) = (!budget.frame.host.supplies(Channel::Depth), budget.frame.host.is_scaled);
        for &phase in Phase::ALL.iter().filter(|_| is_scaled || !has_stencil) {
            let mut is_needed = |live: &mut [Live], held: &mut bool, need| {
                let needy = lists(live).chain([&mut *host]).filter(|list| list.needs_depth(phase, need));
                needy.inspect(|list| *held &= list.held).count() > 0
            };
            let [full_size, stencil] =
                [DepthNeed::FullSize, DepthNeed::Stencil].map(|need| is_needed(live, &mut self.list.held, need));
            if full_size {
                let copy = self.declare("full-size depth", true, 1, budget)?;
                self.copy_depth((Channel::Depth.into(), copy, 1), phase, assets, budget)?;
                lists(live).chain([&mut *host]).for_each(|list| list.use_full_depth(copy));
            }
            if stencil {
                let samples = budget.frame.host.samples[Channel::Depth as usize];
                let copy = self.declare("depth with a stencil", false, samples, budget)?;
                self.copy_depth((Channel::Depth.into(), copy, samples), phase, assets, budget)?;
                if lists(live).fold(false, |writes, list| list.use_stencil(phase, copy) | writes) {
                    lists(live).for_each(|list| list.read_stencil(phase, copy));
                    self.copy_depth((copy, Channel::Depth.into(), samples), phase, assets, budget)?;
                }
            }
        }
        Ok(())
    }

    fn declare(&mut self, name: &str, full_size: bool, samples: u8, budget: Budget<'_>) -> Result<View, Diagnostic> {
        let is_float = budget.frame.channels[Channel::Depth as usize]
            .is_some_and(|format| matches!(format, Format::Depth32Float | Format::Depth32FloatStencil8));
        let has_float = budget.frame.device.support(Format::Depth32FloatStencil8).attachment;
        let format = if is_float && has_float { Format::Depth32FloatStencil8 } else { Format::Depth24PlusStencil8 };
        let desc = TargetDesc { format, samples: samples.into(), full_size, ..TargetDesc::default() };
        let handle = self.list.resources.declare(name, desc.into(), true, || None, budget)?;
        self.list.resources.view(handle, budget)
    }

    /// A copy from the scene's depth comes before the features' passes of its phase, and one back to it after them.
    fn copy_depth(
        &mut self,
        (from, to, samples): (View, View, u8),
        phase: Phase,
        assets: &mut Assets,
        budget: Budget<'_>,
    ) -> Result<(), Diagnostic> {
        self.add(Job::CopyDepth(from.source, to.source, samples), phase, assets, budget, |assets| {
            let shader = load(assets, if samples > 1 { "supplied/samples" } else { "supplied/depth" })?;
            let render = RenderState { cull: Cull::None, depth_compare: DepthCompare::Always, ..Default::default() };
            let pass = Pass::geometry(phase, GeometryGroup::All).shader(shader).program(SurfaceProgram::Depth);
            let pass = pass.mesh(BuiltinMesh::Quad, Instances::Count(samples.into())).render(render);
            Ok(match to.source {
                Source::Channel(_) => pass.name("copy depth back").order(f64::INFINITY),
                _ => pass.name("copy depth"),
            }
            .input("source", from)
            .depth(to))
        })
    }

    fn add(
        &mut self,
        job: Job,
        phase: Phase,
        assets: &mut Assets,
        budget: Budget<'_>,
        build: impl FnOnce(&mut Assets) -> Result<Pass, Diagnostic>,
    ) -> Result<(), Diagnostic> {
        let pass = match self.passes.entry((job, phase)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(build(assets)?),
        };
        pass.read(&mut Desk::for_host(&mut self.list, assets, budget), |writer| writer.finish())
    }
}

fn load(assets: &mut Assets, name: &str) -> Result<ShaderId, Diagnostic> {
    Ok(assets.find_shader(&assets.project.builtins(), name, false)?.id)
}

fn derive(assets: &mut Assets, channel: Channel, phase: Phase) -> Result<Pass, Diagnostic> {
    let (shader, name, reach) = match channel {
        Channel::Normal => ("supplied/normal", "normals from depth", 2),
        _ => ("supplied/motion", "motion from depth", 0),
    };
    let pass = Pass::fragment(phase, load(assets, shader)?).name(name);
    Ok(pass.input("depth", View::from(Channel::Depth).reach(reach)).output(channel, Blend::Replace))
}
