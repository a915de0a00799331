//! The sampled images that passes have asked for, so that asking again is one load.

use std::sync::atomic::{
    AtomicI32, AtomicU64,
    Ordering::{Acquire, Relaxed, Release},
};

use ash::vk::{self, Handle};

use crate::{
    Descriptor,
    graph::{Plan, Usage},
};

/// Stands for the view type that suits the binding.
const SUITABLE: i32 = -1;
/// View types that no descriptor is asked for with.
const NEVER_ASKED: i32 = -2;
const BEING_WRITTEN: i32 = -3;

/// Written once by whichever thread asks first. A `OnceLock` would make it half as large again, and a frame reads one
/// for each binding.
struct Known {
    view: AtomicU64,
    layout: AtomicI32,
    view_type: AtomicI32,
}

impl Default for Known {
    fn default() -> Self {
        Self { view: AtomicU64::default(), layout: AtomicI32::default(), view_type: AtomicI32::new(NEVER_ASKED) }
    }
}

#[derive(Default)]
pub(super) struct Descriptors {
    /// One for each of the plan's bindings.
    known: Vec<Known>,
    /// Those that sample imports.
    imported: Vec<u32>,
}

impl Descriptors {
    /// Starts on another plan.
    pub fn reset(&mut self, plan: &Plan) {
        self.known.clear();
        self.known.resize_with(plan.bindings.len(), Known::default);
        let sampled = (0..).zip(&plan.bindings).filter(|(_, binding)| binding.usage == Usage::Sampled);
        let imported = sampled.filter(|(_, binding)| plan.physicals[binding.physical.index()].imported);
        self.imported.clear();
        self.imported.extend(imported.map(|(index, _)| index));
    }

    /// For when imports may be bound to other images.
    #[inline]
    pub fn forget_imports(&mut self) {
        self.imported.iter().for_each(|&binding| self.known[binding as usize] = Known::default());
    }

    #[inline(always)]
    pub fn get(&self, binding: usize, view_type: Option<vk::ImageViewType>) -> Option<Descriptor> {
        let known = self.known.get(binding).filter(|known| known.view_type.load(Acquire) == code(view_type))?;
        let (view, layout) = (known.view.load(Relaxed), known.layout.load(Relaxed));
        Some(Descriptor::SampledImage(vk::ImageView::from_raw(view), vk::ImageLayout::from_raw(layout)))
    }

    pub fn keep(
        &self,
        binding: usize,
        view_type: Option<vk::ImageViewType>,
        view: vk::ImageView,
        layout: vk::ImageLayout,
    ) {
        let known = &self.known[binding];
        if known.view_type.compare_exchange(NEVER_ASKED, BEING_WRITTEN, Relaxed, Relaxed).is_ok() {
            known.view.store(view.as_raw(), Relaxed);
            known.layout.store(layout.as_raw(), Relaxed);
            known.view_type.store(code(view_type), Release);
        }
    }
}

#[inline(always)]
fn code(view_type: Option<vk::ImageViewType>) -> i32 {
    view_type.map_or(SUITABLE, |view_type| view_type.as_raw() & i32::MAX)
}
