//! Gives a reader of a multisampled image a copy with one sample.
//!
//! Passes draw into the samples themselves, so edges stay smooth. The copy is made just before the first pass that reads
//! it, and serves until something writes the samples again. Like any pass, it is culled if its readers are.

use framewright_compiler::graph::{ImageDesc, ImageKind, Resource, ResourceId, Scope, Usage, Use};

use super::{
    commands::Action,
    context::{Lowering, Trouble},
    scratch::Resolved,
};
use crate::{Error, pass::Form};

impl Lowering<'_> {
    /// The image itself, if it has one sample. Otherwise colours are averaged, and of depth or integers one is taken.
    pub(super) fn resolved(&mut self, source: ResourceId, once: bool) -> Result<ResourceId, Trouble> {
        let Some(desc) = self.image(source).filter(|desc| desc.samples > 1) else { return Ok(source) };
        self.state.scratch.aim.is_unique = true;
        let (graph, resolves) = (&self.out.graph, &mut self.state.scratch.resolves);
        let scope = if once { Scope::Before } else { Scope::EachCamera };
        if let Some(at) = resolves.iter().position(|known| (known.source, known.scope) == (source, scope)) {
            let mut since = graph.passes()[resolves[at].checked..].iter().flat_map(|pass| graph.uses(pass));
            if !since.any(|used| used.resource == source && used.usage.writes()) {
                resolves[at].checked = graph.passes().len();
                return Ok(resolves[at].copy);
            }
            resolves.swap_remove(at);
        }

        let is_depth = desc.format.is_depth();
        let flat = |samples| Resource {
            per_camera: !once,
            ..Resource::image(ImageDesc { samples, layers: 1, kind: ImageKind::D2, ..desc })
        };
        let (mut read, copy) = (Use::new(source, Usage::TransferRead), self.out.graph.resource("resolved", flat(1)));
        let device = self.store.backend.as_ref().map(|backend| backend.executor.device());
        if desc.layers > 1 && device.is_some_and(|device| !device.resolves_any_layer(desc.format)) {
            self.check_uses(&[read])?;
            let layer = self.out.graph.resource("layer", flat(desc.samples));
            let pass = self.out.graph.transfer("copy layer").scope(scope).uses(read);
            self.out.commands.add(pass.uses(Use::new(layer, Usage::TransferWrite).overwrite()).id(), Action::Copy);
            read.resource = layer;
        }
        read = if is_depth { Use::new(read.resource, Usage::DepthRead) } else { read };
        self.check_uses(&[read])?;
        let (pass, written, action) = match is_depth {
            true => (self.out.graph.graphics("resolve depth"), Use::resolve(copy), Action::Nothing),
            false => (self.out.graph.transfer("resolve"), Use::new(copy, Usage::TransferWrite), Action::Resolve),
        };
        let pass = pass.scope(scope).uses(read).uses(written.overwrite()).id();
        self.out.commands.add(pass, action);
        self.state.scratch.resolves.push(Resolved { source, scope, copy, checked: pass.index() + 1 });
        Ok(copy)
    }

    /// The same for a reader of the renderer's own, whose failure is the frame's.
    pub(super) fn one_sample(&mut self, used: Use, scope: Scope) -> Result<Use, Error> {
        match self.resolved(used.resource, scope == Scope::Before) {
            Ok(same) if same == used.resource => Ok(used),
            Ok(copy) => Ok(Use::new(copy, used.usage)),
            Err(Trouble::Pass(why)) => Err(Error::invalid(why)),
            Err(Trouble::Frame(error)) => Err(error),
        }
    }

    /// Tests against the copy of a multisampled depth, if the pass's outputs have one sample.
    #[inline]
    pub(super) fn match_depth_samples(&mut self, form: &Form) -> Result<(), Trouble> {
        let uses = &self.state.scratch.uses;
        if form.depth.is_some()
            && let Some(at) = uses.iter().position(|used| matches!(used.usage, Usage::DepthRead | Usage::DepthWrite))
            && self.samples(uses[0].resource) == 1
        {
            self.state.scratch.uses[at].resource = self.resolved(uses[at].resource, form.once)?;
        }
        Ok(())
    }
}
