//! Several executors on one device, and hosts that are slow to finish their frames.

use framewright_schema::Blend;
use framewright_vulkan::{graph::*, *};

use crate::{mock::Mock, rig::*};

/// An executor on a borrowed device, whose frames each fill one pixel from a uniform and read it back.
struct Painter {
    executor: Executor,
    compiler: Compiler,
    frame: Frame,
    fill: Pipeline,
    readback: ReadbackId,
}

impl Painter {
    fn new(rig: &mut Rig) -> Self {
        let mut frame = Frame::new(1);
        let image = frame.image(RGBA);
        frame.graph.graphics("fill").uses(Use::color(image).overwrite());
        let readback = rig.read(&mut frame, image, 4);
        let executor = std::mem::replace(&mut rig.executor, Executor::new(&rig.device));
        let fill = rig.pipeline("fill", &[], Blend::Replace, None);
        Self { executor, compiler: Compiler::default(), frame, fill, readback }
    }

    fn record(&mut self, commands: vk::CommandBuffer, grey: u8) -> Result<u64> {
        let Self { executor, compiler, frame: Frame { graph, binds }, fill, .. } = self;
        let compiled = compiler.compile(graph, executor)?;
        let number = unsafe { executor.begin(graph, compiled, binds) }?;
        let draw = copying(|pass| Paint::grey(grey).draw(pass, fill, &[]));
        unsafe { executor.record(commands, graph, compiled, draw) }.map(|_| number)
    }

    /// Runs a frame to its end, without telling the executor.
    fn run(&mut self, rig: &mut Rig, grey: u8) -> Result<u64> {
        let number = self.record(rig.gpu.begin()?, grey)?;
        rig.gpu.submit()?;
        rig.gpu.wait().map(|()| number)
    }

    fn newest(&self) -> Option<(u64, u8)> {
        self.executor.resources.read(self.readback).map(|(frame, texel)| (frame, texel[0]))
    }
}

#[test]
fn finishing_one_executor_s_frame_leaves_the_other_s_uniforms_sets_and_objects_alone() {
    for without in [Features::empty(), Features::PUSH_DESCRIPTOR] {
        let mut rig = Rig::mocked(Mock { without, ..Mock::default() });
        let (mut slow, mut quick) = (Painter::new(&mut rig), Painter::new(&mut rig));
        let (raw, family) = (rig.gpu.device().raw().clone(), rig.device.queue_family());
        unsafe {
            let pool = raw.create_command_pool(&vk::CommandPoolCreateInfo::default().queue_family_index(family), None);
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool.unwrap()).command_buffer_count(2);
            let held_back = raw.allocate_command_buffers(&info).unwrap();
            let mut numbers = Vec::new();
            for (&commands, grey) in held_back.iter().zip([10, 20]) {
                raw.begin_command_buffer(commands, &Default::default()).unwrap();
                numbers.push(slow.record(commands, grey).unwrap());
                raw.end_command_buffer(commands).unwrap();
                let number = quick.run(&mut rig, grey + 1).unwrap();
                quick.executor.finish_frame(number);
                assert_eq!((quick.newest(), slow.newest()), (Some((number, grey + 1)), None));
            }
            // The frames that are held back still need this pipeline.
            slow.fill = rig.pipeline("fill", &[], Blend::Replace, None);
            let number = quick.run(&mut rig, 0).unwrap();
            quick.executor.finish_frame(number);

            for ((commands, number), grey) in held_back.into_iter().zip(numbers).zip([10, 20]) {
                let commands = [commands];
                let submission = vk::SubmitInfo::default().command_buffers(&commands);
                raw.queue_submit(rig.gpu.queue(), &[submission], vk::Fence::null()).unwrap();
                raw.device_wait_idle().unwrap();
                slow.executor.finish_frame(number);
                assert_eq!(slow.newest(), Some((number, grey)));
            }
            raw.destroy_command_pool(pool.unwrap(), None);
        }
        assert_eq!(rig.device.unfinished_frames(), 0);
    }
}

#[test]
fn an_unfinished_frame_of_one_executor_does_not_make_another_grow() {
    let mut rig = Rig::mocked(Mock::default());
    let (mut paused, mut busy) = (Painter::new(&mut rig), Painter::new(&mut rig));
    paused.run(&mut rig, 1).unwrap();
    let mut frames = |count| {
        for _ in 0..count {
            let number = busy.run(&mut rig, 2).unwrap();
            unsafe { busy.executor.finish_frame(number) };
        }
        rig.device.footprint()
    };
    assert_eq!(frames(3), frames(MAX_UNFINISHED_FRAMES));

    for _ in 0..600 {
        let buffer = busy.executor.resources.create_buffer("buffer", 4).unwrap();
        busy.executor.resources.destroy_buffer(buffer);
    }
    assert_fails(busy.run(&mut rig, 2), "frame 1 is still unfinished");
    unsafe { paused.executor.finish_frame(1) };
    busy.run(&mut rig, 2).unwrap();
    rig.wait();
}

#[test]
fn a_dropped_executor_s_frames_finish_with_the_next_frame_that_begins() {
    let mut rig = Rig::mocked(Mock::default());
    let (mut dropped, mut other) = (Painter::new(&mut rig), Painter::new(&mut rig));
    dropped.run(&mut rig, 1).unwrap();
    let before = other.run(&mut rig, 2).unwrap();
    drop(dropped);
    let after = other.run(&mut rig, 3).unwrap();
    for (number, left) in [(before, 2), (after, 0)] {
        unsafe { other.executor.finish_frame(number) };
        assert_eq!(rig.device.unfinished_frames(), left);
    }
}

#[test]
fn a_host_that_never_finishes_its_frames_is_told_so_and_can_go_on() {
    let mut rig = Rig::mocked(Mock::default());
    let mut painter = Painter::new(&mut rig);
    let last = (0..MAX_UNFINISHED_FRAMES).map(|_| painter.run(&mut rig, 1).unwrap()).max().unwrap();
    let held = rig.device.footprint();
    assert_fails(painter.run(&mut rig, 2), "256 frames are unfinished, and each holds memory: call `finish_frame`");
    assert_eq!(rig.device.footprint(), held);

    unsafe { painter.executor.finish_frame(last) };
    let number = painter.run(&mut rig, 3).unwrap();
    unsafe { painter.executor.finish_frame(number) };
    assert_eq!(painter.newest(), Some((number, 3)));
}

#[test]
fn discarded_frames_hold_nothing_even_while_an_earlier_one_is_unfinished() {
    let mut rig = Rig::mocked(Mock::default());
    let mut painter = Painter::new(&mut rig);
    painter.run(&mut rig, 1).unwrap();
    let mut frames = |count| {
        for _ in 0..count {
            rig.device.discard_frame(painter.record(rig.gpu.begin().unwrap(), 2).unwrap());
        }
        (rig.device.footprint(), rig.device.unfinished_frames())
    };
    assert_eq!(frames(2), frames(MAX_UNFINISHED_FRAMES));
    rig.wait();
}

#[test]
fn a_frame_that_a_gpu_submitted_is_waited_for_even_if_it_is_discarded() {
    let mut rig = Rig::new();
    let mut painter = Painter::new(&mut rig);
    let number = painter.record(rig.gpu.begin().unwrap(), 1).unwrap();
    rig.gpu.submit().unwrap();
    rig.device.discard_frame(number);
    assert_eq!(rig.device.unfinished_frames(), 1);
    rig.gpu.wait().unwrap();
    assert_eq!(rig.device.unfinished_frames(), 0);
}
