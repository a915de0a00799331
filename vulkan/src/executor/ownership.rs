//! Barriers that move a resource from one queue to another.
//!
//! Vulkan wants a release and an acquire only for an exclusive resource that changes family. For any other, the
//! semaphore between the two has done all but change the layout, so the acquire does that and the release is left out.

use ash::vk;

use super::{desk::Scratch, shared::Shared, slot::Slot};
use crate::{
    convert,
    graph::{Barrier, Queue, State},
};

/// Adds the half of `barrier` that belongs on `queue`. `one_queue` says that all segments really go to the same one.
pub(super) fn add_half(shared: &Shared<'_>, barrier: &Barrier, queue: Queue, one_queue: bool, to: &mut Scratch) {
    let (device, slot) = (shared.resources.device(), shared.targets.slot(barrier.physical));
    let Some(queues @ [releaser, _]) = barrier.queues else { return };
    let [from_family, to_family] = queues.map(|queue| device.family(queue).unwrap_or(vk::QUEUE_FAMILY_IGNORED));
    let concurrent = matches!(slot, Slot::Image { concurrent: true, .. } | Slot::Buffer { concurrent: true, .. });
    let changes_owner = !(one_queue || concurrent || from_family == to_family);

    // The side that faces the semaphore names all stages, as the semaphore does, so that the two are ordered.
    let (src, dst) = match queue == releaser {
        true if changes_owner => (barrier.src, State::anything(barrier.dst.layout)),
        true => return,
        false => (State::anything(barrier.src.layout), barrier.dst),
    };
    let [from_family, to_family] = if changes_owner { [from_family, to_family] } else { [vk::QUEUE_FAMILY_IGNORED; 2] };
    match (slot, shared.compiled.plan.physicals[barrier.physical.index()].extent.image()) {
        (Slot::Image { raw, .. }, Some(info)) => {
            let range = convert::barrier_range(info, barrier.range);
            let half = convert::image_barrier(raw, range, src, dst);
            to.images.push(half.src_queue_family_index(from_family).dst_queue_family_index(to_family));
        }
        (Slot::Buffer { range, .. } | Slot::Structure { range, .. }, _) if changes_owner => {
            let half = convert::buffer_barrier(range, src, dst);
            to.buffers.push(half.src_queue_family_index(from_family).dst_queue_family_index(to_family));
        }
        _ => {}
    }
}
