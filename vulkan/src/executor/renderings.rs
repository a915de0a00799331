//! A plan's render passes in Vulkan's own structures.

use ash::vk;

use super::{needs, slot::Slot};
use crate::{
    Device,
    commands::Commands,
    convert,
    graph::{Area, Attachment, Declarations, Load, PhysicalId, Plan, Rect, Span, Store, Usage},
};

/// An index that is left out.
pub(super) const NONE: u32 = u32::MAX;

/// Passes that go back and forth between the same images share their structures, if they are no further apart.
const RECENT: usize = 4;

#[inline]
pub(super) fn recent<T>(items: &[T], is_same: impl Fn(&T) -> bool) -> Option<usize> {
    (items.len().saturating_sub(RECENT)..items.len()).rfind(|&index| is_same(&items[index]))
}

/// What a plan's physicals and attachments were resolved to. Imports' handles are filled in for each frame.
#[derive(Clone, Copy)]
pub(super) struct Resolved<'a> {
    pub device: &'a Device,
    pub plan: &'a Plan,
    pub slots: &'a [Slot],
    pub views: &'a [vk::ImageView],
}

impl Resolved<'_> {
    #[inline]
    pub fn same(self, a: PhysicalId, b: PhysicalId) -> bool {
        let image = |id: PhysicalId| self.slots[id.index()].transient_image();
        a == b || image(a).is_some_and(|first| image(b) == Some(first))
    }
}

pub(super) struct Rendering {
    /// In [`Plan::render_passes`].
    source: u32,
    /// In [`Renderings::attachments`]: the colours, and then any depth.
    attachments: Span,
    colors: u8,
    has_depth: bool,
    has_stencil: bool,
    /// It clears or overwrites an attachment, and so covers all of it whatever the scissors.
    pub fills: bool,
    pub flags: vk::RenderingFlags,
    layers: u32,
    view_mask: u32,
    /// In [`Renderings::rates`], or [`NONE`].
    rate: u32,
    /// All that it draws on this frame.
    pub whole: Rect,
    /// What opens all of it, if it fills its colours and has nothing else. It points into [`Renderings::attachments`].
    pub plain: Option<vk::RenderingInfo<'static>>,
}

impl Rendering {
    #[inline(always)]
    fn info<'a>(&self, colors: &'a [vk::RenderingAttachmentInfo<'a>], area: Rect) -> vk::RenderingInfo<'a> {
        let info = vk::RenderingInfo::default().flags(self.flags).render_area(convert::rect(area));
        info.layer_count(self.layers).view_mask(self.view_mask).color_attachments(colors)
    }
}

/// Where an attachment's view goes.
#[derive(Clone, Copy)]
enum Place {
    Target(usize),
    Resolve(usize),
    Rate(usize),
}

/// A shading-rate attachment's view, and the side of the square that each of its texels rules.
type Rate = (vk::ImageView, u32);

#[derive(Default)]
pub(super) struct Renderings {
    pub list: Vec<Rendering>,
    attachments: Vec<vk::RenderingAttachmentInfo<'static>>,
    rates: Vec<Rate>,
    /// Each with its entry of [`Plan::attachments`].
    imported: Vec<(Place, usize)>,
    /// The entries of `list` whose size can change every frame.
    dynamic: Vec<(usize, Area)>,
}

impl Renderings {
    pub fn clear(&mut self) {
        self.list.clear();
        self.attachments.clear();
        self.rates.clear();
        self.imported.clear();
        self.dynamic.clear();
    }

    /// Gives the entry of `list` for one of the plan's render passes.
    pub fn add(&mut self, resolved: Resolved<'_>, source: u32) -> usize {
        let plan = resolved.plan;
        let pass = &plan.render_passes[source as usize];
        let all = pass.attachments.of(&plan.attachments);
        let same = |(a, b): (&Attachment, &Attachment)| {
            let rest = |it: &Attachment| (it.view, it.binding.usage, it.binding.state.layout, it.load, it.store);
            resolved.same(a.binding.physical, b.binding.physical) && rest(a) == rest(b)
        };
        let is_same = |old: &Rendering| {
            let old = &plan.render_passes[old.source as usize];
            (old.attachments.len, old.secondary, old.multiview)
                == (pass.attachments.len, pass.secondary, pass.multiview)
                && old.attachments.of(&plan.attachments).iter().zip(all).all(same)
                && (old.size, old.area) == (pass.size, pass.area)
        };
        if let Some(index) = recent(&self.list, is_same) {
            return index;
        }

        let start = self.attachments.len();
        let format = |index: usize| {
            plan.physicals[plan.attachments[index].binding.physical.index()].extent.image().map(|it| it.format)
        };
        let targets = pass.attachments.range().filter(|&index| plan.attachments[index].binding.usage.is_target());
        let depth = targets.clone().find(|&index| format(index).is_some_and(|format| format.is_depth()));
        for index in targets.filter(|&index| Some(index) != depth).chain(depth) {
            let Attachment { binding, load, store, .. } = plan.attachments[index];
            let (load_op, clear_value) = convert::load(load);
            let info = vk::RenderingAttachmentInfo::default().image_layout(convert::layout(binding.state.layout));
            let mut info = info.load_op(load_op).clear_value(clear_value).store_op(convert::store(store));
            info.image_view = self.view(resolved, Place::Target(self.attachments.len()), index);
            let next = plan.attachments[..pass.attachments.range().end].get(index + 1);
            let next = next.filter(|next| next.store == Store::Store).map(|next| next.binding);
            if let (Some(resolve), Some(format)) = (next.filter(|next| next.usage.resolves()), format(index)) {
                info.resolve_mode = convert::resolve_mode(resolve.usage, format);
                info.resolve_image_layout = convert::layout(resolve.state.layout);
                info.resolve_image_view = self.view(resolved, Place::Resolve(self.attachments.len()), index + 1);
            }
            self.attachments.push(info);
        }
        let mut rate = NONE;
        if let Some(index) =
            pass.attachments.range().find(|&index| plan.attachments[index].binding.usage == Usage::ShadingRate)
        {
            rate = self.rates.len() as u32;
            let view = self.view(resolved, Place::Rate(self.rates.len()), index);
            self.rates.push((view, needs::rate_side(resolved.device, plan, pass, &plan.attachments[index].binding)));
        }

        let (depth, layers) = (depth.and_then(format), all.iter().map(|it| it.view.layers.into()).max().unwrap_or(1));
        self.dynamic.extend(pass.area.map(|area| (self.list.len(), area)));
        self.list.push(Rendering {
            source,
            attachments: Span::between(start, self.attachments.len()),
            colors: (self.attachments.len() - start) as u8 - u8::from(depth.is_some()),
            has_depth: depth.is_some_and(|format| !format.is_only_stencil()),
            has_stencil: depth.is_some_and(|format| format.has_stencil()),
            fills: all.iter().any(|attachment| attachment.load != Load::Load),
            flags: if pass.secondary {
                vk::RenderingFlags::CONTENTS_SECONDARY_COMMAND_BUFFERS
            } else {
                Default::default()
            },
            layers,
            view_mask: convert::view_mask(if pass.multiview { layers } else { 0 }),
            rate,
            whole: Rect::covering(pass.size),
            plain: None,
        });
        self.list.len() - 1
    }

    /// The view of one of the plan's attachments, which is noted to be filled in again if it is an import's.
    #[inline]
    fn view(&mut self, resolved: Resolved<'_>, place: Place, attachment: usize) -> vk::ImageView {
        if resolved.plan.physicals[resolved.plan.attachments[attachment].binding.physical.index()].imported {
            self.imported.push((place, attachment));
        }
        resolved.views[attachment]
    }

    /// Fills in this frame's imports.
    pub fn import(&mut self, views: &[vk::ImageView]) {
        for &(place, source) in &self.imported {
            *match place {
                Place::Target(index) => &mut self.attachments[index].image_view,
                Place::Resolve(index) => &mut self.attachments[index].resolve_image_view,
                Place::Rate(index) => &mut self.rates[index].0,
            } = views[source];
        }
    }

    /// Builds each [`Rendering::plain`]. It follows every change to the attachments.
    pub fn prepare(&mut self) {
        for rendering in &mut self.list {
            let info = rendering.info(rendering.attachments.of(&self.attachments), rendering.whole);
            // SAFETY: only the lifetime changes, and the attachments stay as they are until this is called again.
            let info = unsafe { std::mem::transmute::<vk::RenderingInfo<'_>, vk::RenderingInfo<'static>>(info) };
            let has_only_colors = rendering.attachments.len == u32::from(rendering.colors) && rendering.rate == NONE;
            rendering.plain = (rendering.fills && has_only_colors && rendering.flags.is_empty()).then_some(info);
        }
    }

    /// Takes on this frame's render sizes.
    #[inline]
    pub fn resize(&mut self, frame: &Declarations) {
        for &(index, Area { resource, camera, mip }) in &self.dynamic {
            if let Some([width, height, _]) = frame.area(resource, camera.into(), mip) {
                let Rendering { whole, plain, .. } = &mut self.list[index];
                *whole = Rect::covering([width, height]);
                plain.iter_mut().for_each(|info| info.render_area = convert::rect(*whole));
            }
        }
    }

    #[inline(always)]
    pub fn attachments(&self, rendering: &Rendering) -> &[vk::RenderingAttachmentInfo<'static>] {
        rendering.attachments.of(&self.attachments)
    }

    /// Opens a render pass, with its own attachments or with a changed copy of them.
    #[inline(always)]
    pub fn begin(
        &self,
        commands: Commands<'_>,
        rendering: &Rendering,
        attachments: &[vk::RenderingAttachmentInfo<'_>],
        area: Rect,
    ) {
        let (colors, depth) = attachments.split_at(rendering.colors.into());
        let info = rendering.info(colors, area);
        if depth.is_empty() && rendering.rate == NONE {
            // SAFETY: see `Commands`. The plan's barriers have put each attachment in its layout.
            return unsafe { commands.device.cmd_begin_rendering(commands.raw, &info) };
        }
        self.begin_with_more(commands, rendering, info, depth.first());
    }

    #[inline(never)]
    fn begin_with_more(
        &self,
        commands: Commands<'_>,
        rendering: &Rendering,
        info: vk::RenderingInfo<'_>,
        depth: Option<&vk::RenderingAttachmentInfo<'_>>,
    ) {
        let mut stencil = depth.copied().unwrap_or_default();
        if stencil.resolve_mode != vk::ResolveModeFlags::NONE {
            stencil.resolve_mode = vk::ResolveModeFlags::SAMPLE_ZERO;
        }
        let mut rate = vk::RenderingFragmentShadingRateAttachmentInfoKHR::default();
        let mut info = info;
        if let Some(depth) = depth.filter(|_| rendering.has_depth) {
            info = info.depth_attachment(depth);
        }
        if rendering.has_stencil {
            info = info.stencil_attachment(&stencil);
        }
        if let Some(&(view, side)) = self.rates.get(rendering.rate as usize) {
            rate.image_view = view;
            rate.image_layout = vk::ImageLayout::FRAGMENT_SHADING_RATE_ATTACHMENT_OPTIMAL_KHR;
            rate.shading_rate_attachment_texel_size = vk::Extent2D { width: side, height: side };
            info = info.push_next(&mut rate);
        }
        // SAFETY: see `Commands`. The plan's barriers have put each attachment in its layout.
        unsafe { commands.device.cmd_begin_rendering(commands.raw, &info) };
    }
}
