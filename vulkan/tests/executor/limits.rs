//! What real GPUs enforce and lavapipe does not.

use std::time::Duration;

use framewright_schema::Blend;
use framewright_vulkan::{graph::*, *};

use crate::{
    mock::{self, Mock, STATE},
    rig::*,
    workloads::*,
};

fn placements(rig: &Rig) -> Vec<(bool, Placement)> {
    let physicals = rig.compiler.compiled().plan.physicals.iter();
    physicals.filter_map(|physical| Some((physical.extent.image().is_some(), physical.placement?))).collect()
}

fn heap_requests() -> Vec<vk::MemoryRequirements> {
    let requests = STATE.with_borrow(|state| state.requests.clone());
    // The first image is the workload's texture.
    requests.into_iter().filter(|(_, _, linear)| !linear).skip(1).map(|(_, needs, _)| needs).collect()
}

#[test]
fn a_buffer_never_shares_a_page_with_an_image() {
    const PAGE: u64 = 4096;
    let mut rig = Rig::mocked(Mock {
        limits: Some(|limits| limits.buffer_image_granularity = PAGE),
        allocator: true,
        ..Mock::default()
    });
    let mut frame = Frame::new(2);
    let resources = [(); 3].map(|()| [frame.image(RGBA), frame.graph.resource("buffer", Resource::buffer(4))]);
    let pass = frame.graph.compute("all at once").keep();
    resources.as_flattened().iter().fold(pass, |pass, &resource| pass.uses(Use::new(resource, Usage::StorageWrite)));
    rig.run(&frame, nothing);

    let (images, buffers): (Vec<_>, Vec<_>) = placements(&rig).into_iter().partition(|(image, _)| *image);
    let pages =
        |(_, placed): &(bool, Placement)| placed.offset / PAGE..=(placed.offset + placed.needs.bytes - 1) / PAGE;
    assert_eq!((images.len(), buffers.len()), (3, 3));
    assert!(images.iter().flat_map(pages).all(|page| !buffers.iter().any(|buffer| pages(buffer).contains(&page))));
    let heap = STATE.with_borrow(|state| state.requests[0].1);
    assert_eq!((heap.size % PAGE, heap.alignment % PAGE), (0, 0));
}

#[test]
fn resources_that_need_different_memory_types_get_different_heaps_of_device_memory() {
    let mut rig = Rig::mocked(Mock { three_memory_types: true, allocator: true, ..Mock::default() });
    Everything::run(&mut rig);
    assert_eq!(heap_requests().iter().map(|needs| needs.memory_type_bits).collect::<Vec<_>>(), [0b010, 0b100]);
}

#[test]
fn memory_that_is_not_coherent_is_flushed_and_invalidated_in_whole_atoms() {
    let mut rig = Rig::mocked(Mock {
        limits: Some(|limits| limits.non_coherent_atom_size = 256),
        allocator: true,
        ..Mock::default()
    });
    Everything::run(&mut rig);
    drop(rig);
    assert!(STATE.with_borrow(|state| state.blocks.is_empty() && !state.requests.is_empty()));
}

#[test]
fn the_ring_keeps_the_alignment_of_descriptors() {
    let mut rig = Rig::mocked(Mock {
        limits: Some(|limits| limits.min_storage_buffer_offset_alignment = 256),
        ..Mock::default()
    });
    assert_eq!([1, 257, 4].map(|bytes| rig.executor.resources.write(&vec![0; bytes]).unwrap().offset), [0, 256, 768]);
}

#[test]
fn an_image_that_requires_a_dedicated_allocation_shares_with_nothing() {
    let mut rig = Rig::mocked(Mock { dedicated: true, ..Mock::default() });
    let add = rig.pipeline("add", SAMPLED, Blend::Replace, None);
    let mut frame = Frame::new(2);
    let last = chain(&mut frame, 4);
    rig.read(&mut frame, last, 16);
    assert_eq!(reds(&rig.run(&frame, |pass| Paint::grey(1).draw(pass, &add, &[1]))[0]), [4; 4]);

    assert_eq!(mock::count(["vkAllocateMemory"]), [6], "one for each image, and one block for the buffers");
    Everything::run(&mut rig);
}

#[test]
fn heaps_stay_within_the_largest_allocation() {
    const MOST: u64 = 300 << 10;
    let mut rig = Rig::mocked(Mock { max_allocation: Some(MOST), ..Mock::default() });
    let add = rig.pipeline("add", SAMPLED, Blend::Replace, None);
    for (side, fits) in [(256, true), (512, false)] {
        let mut frame = Frame::new(side);
        let last = chain(&mut frame, 2);
        rig.read(&mut frame, last, 256 << 10);
        let record = |pass: &mut PassContext| Paint::grey(1).draw(pass, &add, &[1]);
        if fits {
            assert!(rig.run(&frame, record)[0].iter().all(|&byte| byte == 2));
            assert_eq!(rig.compiler.compiled().plan.heaps.len(), 2);
        } else {
            assert_fails(rig.submit(&frame, record), "307200 bytes");
        }
    }
}

#[test]
fn times_follow_the_clock_s_bits_and_period() {
    for (bits, expected) in [(36, Some(Duration::from_nanos(25))), (0, None)] {
        let mut rig = Rig::mocked(Mock {
            timestamp_bits: Some(bits),
            limits: Some(|limits| limits.timestamp_period = 2.5),
            ..Mock::default()
        });
        let mut frame = Frame::new(1);
        let passes = [(); 2].map(|()| frame.graph.compute("empty").keep().id());
        rig.executor.queries.time = true;
        rig.run(&frame, nothing);
        let measured = rig.executor.measurements().unwrap().unwrap();
        assert_eq!(passes.map(|pass| measured.get(pass, Some(0)).and_then(|pass| pass.time)), [expected; 2]);
    }
}

#[test]
fn a_pipeline_past_the_device_s_limits_is_refused() {
    let rig = Rig::mocked(Mock {
        limits: Some(|limits| limits.max_per_stage_descriptor_storage_buffers = 4),
        ..Mock::default()
    });
    let with = |count| try_compute(&rig.device, "count", &STORAGE.repeat(count));
    assert_fails(with(5), "5 storage buffers in one shader; this device allows 4");
    assert_fails(with(32), "33 bindings; the most is 32");
    assert_fails(unsafe { rig.device.compute_pipeline("text", &[1; 9], PipelineLayout::default()) }, "is not SPIR-V");
}
