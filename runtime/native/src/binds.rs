//! What stands behind a frame's imports.

use framewright_vulkan::{
    Bind, BufferId, HostBuffer, HostImage, HostStructure, ImageId, ReadbackId, Target, graph::Shape, vk::Handle,
};

use crate::{boundary::*, vulkan_names::*, *};

/// What stands behind an import. Set exactly one of `image`, `buffer`, `owned_image`, `owned_buffer` and `readback`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwBind {
    /// `sizeof(FwBind)`.
    pub size: usize,
    /// The import.
    pub resource: FwResource,
    /// The camera, or 0 if it is frame-wide.
    pub camera: usize,
    /// An image of the host's.
    pub image: VkImage,
    /// A 2D view of every aspect of its first mip and layer, or null. Others are made as they are needed.
    pub view: VkImageView,
    /// What it was created with; 0 stands for one. It must be what was declared.
    pub samples: VkSampleCountFlags,
    /// Any number that differs between two images that get the same handle. With 0, views are made again each frame.
    pub identity: u64,
    /// A buffer of the host's.
    pub buffer: VkBuffer,
    /// Where the import starts in it.
    pub offset: u64,
    /// The usage that the image or the buffer was created with.
    pub usage: VkFlags,
    /// The acceleration structure that lies there, if the import is one.
    pub structure: VkAccelerationStructureKHR,
    /// From `fw_image_create`. Its entry and exit name no stage, and have the layout in which it is sampled.
    pub owned_image: FwImage,
    /// From `fw_buffer_create`.
    pub owned_buffer: FwBuffer,
    /// From `fw_readback_create`. A pass must write all of it.
    pub readback: FwReadback,
}

versioned!(FwBind);

/// With `declared_samples`, an image is taken to have those.
unsafe fn bind(graph: &mut FwGraph<'_>, given: FwBind, declared_samples: bool) -> Outcome {
    let FwBind { resource, camera, image, view, identity, buffer, offset, usage, structure, .. } = given;
    let id = resource_id(resource)?;
    let declared = graph.frame.graph().resources().get(id.index()).filter(|declared| declared.import.is_some());
    let declared = declared.ok_or_else(|| invalid(format!("resource {resource} is not an import of this frame")))?;
    let samples = match declared.shape {
        Shape::Image(desc) if declared_samples => VkSampleCountFlags::from_raw(desc.samples.into()),
        _ => or_default(given.samples, VkSampleCountFlags::TYPE_1),
    };
    let concurrent = graph.concurrent.contains(&resource);
    let host_image =
        HostImage { image, usage: VkImageUsageFlags::from_raw(usage), samples, view, identity, concurrent };
    let in_buffer: Target = match structure.is_null() {
        true => HostBuffer { buffer, offset, usage: VkBufferUsageFlags::from_raw(usage) }.into(),
        false => HostStructure { structure, buffer, offset }.into(),
    };
    let targets = [
        (!image.is_null(), host_image.into()),
        (!buffer.is_null(), in_buffer),
        (given.owned_image != 0, ImageId::from_bits(given.owned_image).into()),
        (given.owned_buffer != 0, BufferId::from_bits(given.owned_buffer).into()),
        (given.readback != 0, ReadbackId::from_bits(given.readback).into()),
    ];
    let mut set = targets.into_iter().filter(|(is_set, _)| *is_set);
    let (Some((_, target)), None) = (set.next(), set.next()) else {
        return Err(invalid(format!(
            "resource {resource} needs exactly one thing to stand behind it, which is not null"
        )));
    };
    // SAFETY: the header asks the same of the host's handles.
    unsafe { graph.frame.bind(Bind { resource: id, camera, target }) };
    Ok(())
}

/// Says what stands behind an import.
///
/// Ownership: a handle of the host's stays the host's, and must live until this frame has finished.
/// Threading: only inside the `declare` callback, on its thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_graph_bind(graph: *mut FwGraph<'_>, given: *const FwBind) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe { with_graph(graph, |graph| bind(graph, read(given)?, false)) }
}

/// A short form of `fw_graph_bind`, for an image that has the samples that were declared for it.
///
/// Ownership: the image stays the host's, and must live until this frame has finished.
/// Threading: only inside the `declare` callback, on its thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_graph_bind_image(
    graph: *mut FwGraph<'_>,
    resource: FwResource,
    camera: usize,
    image: VkImage,
    usage: VkImageUsageFlags,
    identity: u64,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with_graph(graph, |graph| {
            bind(graph, FwBind { resource, camera, image, usage: usage.as_raw(), identity, ..Default::default() }, true)
        })
    }
}

/// A short form of `fw_graph_bind`, for the part of a buffer that starts at `offset`.
///
/// Ownership: the buffer stays the host's, and must live until this frame has finished.
/// Threading: only inside the `declare` callback, on its thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_graph_bind_buffer(
    graph: *mut FwGraph<'_>,
    resource: FwResource,
    camera: usize,
    buffer: VkBuffer,
    offset: u64,
    usage: VkBufferUsageFlags,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with_graph(graph, |graph| {
            bind(graph, FwBind { resource, camera, buffer, offset, usage: usage.as_raw(), ..Default::default() }, false)
        })
    }
}
