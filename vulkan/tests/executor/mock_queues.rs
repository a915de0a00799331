//! The part of the mock driver that turns three queue families back into the real driver's one.

use framewright_vulkan::vk::*;

pub const FAMILIES: [QueueFlags; 3] = [
    QueueFlags::from_raw(QueueFlags::GRAPHICS.as_raw() | QueueFlags::COMPUTE.as_raw() | QueueFlags::TRANSFER.as_raw()),
    QueueFlags::from_raw(QueueFlags::COMPUTE.as_raw() | QueueFlags::TRANSFER.as_raw()),
    QueueFlags::TRANSFER,
];

/// Pairs the halves of each ownership transfer. The plan checker proves that they are in order.
#[derive(Default)]
pub struct Ownership {
    /// What each release that has no acquire yet says.
    open: Vec<String>,
    pub released: usize,
    pub acquired: usize,
}

impl Ownership {
    /// Gives whether the real driver should see a barrier. It sees only the acquire, which changes the layout.
    fn passes(&mut self, from: &mut u32, to: &mut u32, what: String) -> bool {
        let transfer = format!("{from} to {to}: {what}");
        if std::mem::replace(from, QUEUE_FAMILY_IGNORED) == std::mem::replace(to, QUEUE_FAMILY_IGNORED) {
            return true;
        }
        let release = self.open.iter().position(|open| *open == transfer);
        match release {
            Some(index) => (_, self.acquired) = (self.open.remove(index), self.acquired + 1),
            None => (_, self.released) = (self.open.push_mut(transfer), self.released + 1),
        }
        release.is_some()
    }

    /// The barriers of `info` as one family needs them.
    pub unsafe fn on_one_family<'a>(
        &mut self,
        info: &DependencyInfo<'a>,
    ) -> (Vec<BufferMemoryBarrier2<'a>>, Vec<ImageMemoryBarrier2<'a>>) {
        let mut buffers = unsafe { list(info.p_buffer_memory_barriers, info.buffer_memory_barrier_count) };
        let mut images = unsafe { list(info.p_image_memory_barriers, info.image_memory_barrier_count) };
        buffers.retain_mut(|it| {
            let what = format!("{:?}", (it.buffer, it.offset, it.size));
            self.passes(&mut it.src_queue_family_index, &mut it.dst_queue_family_index, what)
        });
        images.retain_mut(|it| {
            let what = format!("{:?}", (it.image, it.subresource_range, it.old_layout, it.new_layout));
            self.passes(&mut it.src_queue_family_index, &mut it.dst_queue_family_index, what)
        });
        (buffers, images)
    }
}

unsafe fn list<T: Copy>(first: *const T, count: u32) -> Vec<T> {
    (0..count as usize).map(|index| unsafe { *first.add(index) }).collect()
}
