//! What a frame costs once it repeats, and what is held over many frames.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
};

use framewright_schema::Blend;
use framewright_vulkan::{graph::Use, *};

use crate::{
    mock::{self, Mock},
    rig::*,
    workloads::*,
};

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, address: *mut u8, layout: Layout) {
        unsafe { System.dealloc(address, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// A chain whose one decal is on screen in every other frame, so that two plans take turns.
struct Moving {
    add: Pipeline,
    decal: Pipeline,
    buffer: BufferId,
    frame: Frame,
}

impl Moving {
    fn new(rig: &mut Rig) -> Self {
        Self {
            add: rig.pipeline("add", SAMPLED, Blend::Replace, None),
            decal: rig.pipeline("decal", &[], Blend::Additive, None),
            buffer: rig.executor.resources.create_buffer("buffer", 4).unwrap(),
            frame: Frame::default(),
        }
    }

    fn submit(&mut self, rig: &mut Rig, index: u64, side: u32) {
        let frame = &mut self.frame;
        frame.graph.clear();
        frame.camera(side);
        let last = chain(frame, 4);
        decals(frame, last, &[if index.is_multiple_of(2) { 1 } else { 99 }]);
        frame.graph.compute("output").uses(Use::sampled(last)).keep().tag(2);
        rig.executor.resources.write_buffer(self.buffer, 0, &[index as u8; 4]).unwrap();
        let record = |pass: &mut PassContext| match pass.tag {
            0 => Paint::grey(1).draw(pass, &self.add, &[1]),
            1 => draw_decal(pass, &self.decal),
            _ => Ok(()),
        };
        rig.submit(frame, record).unwrap();
    }
}

#[test]
fn a_steady_frame_allocates_nothing() {
    [Features::empty(), Features::PUSH_DESCRIPTOR].into_iter().for_each(assert_steady);
}

fn assert_steady(without: Features) {
    let mut rig = Rig::with(GpuOptions { without, ..Default::default() }, None);
    let (mut moving, mut everything) = (Moving::new(&mut rig), Everything::default());
    let mut frames = |range: std::ops::Range<u64>| {
        let before = ALLOCATIONS.get();
        for index in range {
            moving.submit(&mut rig, index, 16);
            everything.submit(&mut rig).unwrap();
            rig.executor.measurements().unwrap();
        }
        ALLOCATIONS.get() - before
    };
    assert!(frames(0..8) > 0);
    assert_eq!(frames(8..KEEP_FRAMES), 0);
}

#[test]
fn a_warm_cache_miss_allocates_nothing() {
    let mut rig = Rig::new();
    rig.compiler.options.uncached = true;
    let mut moving = Moving::new(&mut rig);
    (0..24).for_each(|index| moving.submit(&mut rig, index, 16));
    let before = ALLOCATIONS.get();
    (24..32).for_each(|index| moving.submit(&mut rig, index, 16));
    assert_eq!((ALLOCATIONS.get() - before, rig.compiler.compiled().cached), (0, false));
}

#[test]
fn a_decal_is_three_commands_and_a_skipped_one_is_none() {
    let mut rig = Rig::mocked(Mock::default());
    let decal = rig.pipeline("decal", &[], Blend::Additive, None);
    let pushes = rig.device.features().contains(Features::PUSH_DESCRIPTOR);
    let descriptors = if pushes { "vkCmdPushDescriptorSet" } else { "vkCmdBindDescriptorSets" };
    let mut commands = |places: &[u8], idle: usize| {
        let mut frame = Frame::new(16);
        let target = frame.image(RGBA);
        decals(&mut frame, target, places);
        (0..idle).for_each(|_| _ = frame.graph.graphics("idle").uses(Use::color(target)).idle(1));
        frame.graph.compute("output").uses(Use::sampled(target)).keep().tag(99);
        rig.submit(&frame, |pass| if pass.tag == 99 { Ok(()) } else { draw_decal(pass, &decal) }).unwrap();
        rig.wait();
        mock::count(["vkCmd", "vkCmdSetScissor", descriptors, "vkCmdDraw", "vkCmdSetDepth"])
    };
    let one @ [all, ..] = commands(&[1], 0);
    assert_eq!(commands(&[1, 2, 3, 4, 5], 0), [all + 4 * 3, 5, 5, 5, 0]);
    assert_eq!(commands(&[40, 1, 50, 60], 7), one);
}

#[test]
fn a_steady_frame_creates_nothing_and_has_one_barrier_call_a_pass() {
    let mut rig = Rig::mocked(Mock::default());
    let mut moving = Moving::new(&mut rig);
    for index in 0..2 * KEEP_FRAMES {
        moving.submit(&mut rig, index, 16);
        rig.wait();
        let counts = mock::count(["vkCreate", "vkAllocate", "vkGetDevice", "vkCmdPipelineBarrier2"]);
        // The upload's, the opening one, the first image's clear, four links and the output.
        assert!(index < 4 || counts == [0, 0, 0, 8], "frame {index}: {counts:?}");
    }
}

#[test]
fn what_resizing_leaves_behind_is_bounded_and_then_freed() {
    let mut rig = Rig::new();
    let mut moving = Moving::new(&mut rig);
    let mut frames = |count: u64, side: fn(u64) -> u32| {
        (0..count).for_each(|index| moving.submit(&mut rig, index, side(index)));
        rig.device.footprint()
    };
    let small = frames(8, |_| 4);
    assert!(frames(1, |_| 256).bytes > small.bytes + (400 << 10));
    let resizing = frames(3 * KEEP_FRAMES, |index| 8 + index as u32 / 2);
    assert!(resizing.objects < 6 * KEEP_FRAMES, "{resizing:?}");
    assert_eq!(frames(KEEP_FRAMES + 40, |_| 4), small);
}

#[test]
fn frames_that_keep_failing_hold_no_more_and_more() {
    let mut rig = Rig::new();
    let buffer = rig.executor.resources.create_buffer("buffer", 4).unwrap();
    let mut frame = Frame::new(1);
    frame.graph.compute("broken").keep();
    let mut frames = || {
        for _ in 0..10 {
            rig.executor.resources.write_buffer(buffer, 0, &[1; 4]).unwrap();
            let broken = |pass: &mut PassContext| pass.resources.write(&[0; 200 << 10]).and(Err(Error::OutOfMemory));
            assert_eq!(rig.submit(&frame, broken), Err(Error::OutOfMemory));
        }
        rig.device.footprint()
    };
    assert_eq!(frames(), frames());
}
