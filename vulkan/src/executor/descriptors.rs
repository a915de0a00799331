//! The sampled images that passes have asked for, so that asking again is one load.

use ash::vk;

use crate::Descriptor;

/// A view type that no descriptor is asked for with.
const NEVER_ASKED: i32 = -2;
/// Stands for the type that suits the binding.
const SUITABLE: i32 = -1;

#[derive(Clone, Copy)]
struct Known {
    view: vk::ImageView,
    layout: vk::ImageLayout,
    view_type: i32,
}

const UNKNOWN: Known =
    Known { view: vk::ImageView::null(), layout: vk::ImageLayout::UNDEFINED, view_type: NEVER_ASKED };

#[derive(Default)]
pub(super) struct Descriptors {
    /// One for each of the plan's bindings.
    known: Vec<Known>,
    /// Those that are of imports.
    imported: Vec<u32>,
}

impl Descriptors {
    /// Starts on a plan with this many bindings.
    pub fn reset(&mut self, bindings: usize) {
        self.imported.clear();
        self.known.clear();
        self.known.resize(bindings, UNKNOWN);
    }

    /// For when imports may be bound to other images.
    #[inline]
    pub fn forget_imports(&mut self) {
        self.imported.drain(..).for_each(|binding| self.known[binding as usize] = UNKNOWN);
    }

    #[inline(always)]
    pub fn get(&self, binding: usize, view_type: Option<vk::ImageViewType>) -> Option<Descriptor> {
        let known = self.known.get(binding).filter(|known| known.view_type == code(view_type))?;
        Some(Descriptor::SampledImage(known.view, known.layout))
    }

    pub fn keep(&mut self, binding: usize, view_type: Option<vk::ImageViewType>, found: Descriptor, imported: bool) {
        let Descriptor::SampledImage(view, layout) = found else { return };
        let old = std::mem::replace(&mut self.known[binding], Known { view, layout, view_type: code(view_type) });
        if imported && old.view_type == NEVER_ASKED {
            self.imported.push(binding as u32);
        }
    }
}

#[inline(always)]
fn code(view_type: Option<vk::ImageViewType>) -> i32 {
    view_type.map_or(SUITABLE, |view_type| view_type.as_raw() & i32::MAX)
}
