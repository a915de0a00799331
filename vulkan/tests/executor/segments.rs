//! Recording a frame on several threads: by segments, and one pass in parts.

use std::thread;

use framewright_schema::{Blend, Format};
use framewright_vulkan::{graph::*, *};

use crate::{
    equivalence::{Pipelines, random_frame},
    rig::*,
};

/// Records each segment on a thread of its own, from last to first.
fn run_on_threads(
    rig: &mut Rig,
    frame: &Frame,
    callback: impl Fn(&mut PassContext) -> Result<()> + Sync,
) -> Vec<Vec<u8>> {
    rig.gpu.begin().unwrap();
    rig.begin(frame);
    let (executor, compiled, callback) = (&rig.executor, rig.compiler.compiled(), &callback);
    thread::scope(|scope| {
        for (index, &commands) in rig.gpu.begin_segments(executor.segments()).unwrap().iter().enumerate().rev() {
            scope.spawn(move || unsafe {
                executor.record_segment(index, commands, &frame.graph, compiled, copying(callback)).unwrap();
            });
        }
    });
    rig.executor.end().unwrap();
    rig.gpu.submit().unwrap();
    rig.results(frame)
}

/// On a device with more queues, this also runs each segment on its own.
#[test]
fn segments_that_threads_record_give_the_texels_of_one_command_buffer() {
    let mut rig = Rig::new();
    let pipelines = Pipelines::new(&rig);
    for seed in 0..12 {
        let mut frame = random_frame(&mut rig, seed);
        let expected = rig.run(&frame, |pass| pipelines.record(pass));
        frame.graph.set_threads(4);
        for time in [false, true] {
            rig.executor.queries = Queries { time, samples: true };
            assert_eq!(run_on_threads(&mut rig, &frame, |pass| pipelines.record(pass)), expected, "seed {seed}");
            assert!(rig.executor.segments().len() > 1);
        }
    }
}

#[test]
fn threads_measure_their_passes_in_the_order_that_they_ran() {
    let mut rig = Rig::new();
    let fill = rig.pipeline("fill", &[], Blend::Replace, None);
    let mut frame = Frame::new(4);
    let image = frame.image(RGBA);
    (0..8).for_each(|_| _ = frame.graph.graphics("fill").uses(Use::color(image).clear()).keep());
    frame.graph.set_threads(4);
    rig.executor.queries = Queries { time: true, samples: true };
    run_on_threads(&mut rig, &frame, |pass| {
        pass.count_samples();
        pass.set_scissor(Rect { x: 0, y: 0, width: 1 + pass.pass.0 % 4, height: 1 });
        Paint::default().draw(pass, &fill, &[])
    });
    let measured = &rig.executor.measurements().unwrap().unwrap().passes;
    let found = Vec::from_iter(measured.iter().map(|pass| (pass.pass.0, pass.samples, pass.time.is_some())));
    assert_eq!(found, Vec::from_iter((0..8).map(|pass| (pass, Some(u64::from(1 + pass % 4)), true))));
}

#[test]
fn a_segment_that_is_recorded_twice_or_never_is_named() {
    let mut rig = Rig::new();
    let mut frame = Frame::new(1);
    (0..3).for_each(|_| _ = frame.graph.compute("step").keep());
    frame.graph.set_threads(3);
    let commands = rig.gpu.begin().unwrap();
    rig.begin(&frame);
    let (executor, compiled) = (&mut rig.executor, rig.compiler.compiled());
    let record = |executor: &Executor, index| unsafe {
        executor.record_segment(index, commands, &frame.graph, compiled, nothing)
    };
    record(executor, 2).unwrap();
    assert_fails(record(executor, 2), "segment 2, on the graphics queue, was recorded twice");
    assert_fails(record(executor, 3), "there is no segment 3; the frame has 3");
    assert_fails(unsafe { executor.record(commands, &frame.graph, compiled, nothing) }, "by segments");
    record(executor, 0).unwrap();
    assert_fails(executor.end(), "segment 1, on the graphics queue, was never recorded");
    record(executor, 1).unwrap();
    executor.end().unwrap();
    assert_fails(record(executor, 0), "no frame is open");
}

#[test]
fn a_transfer_that_its_queue_may_lack_is_refused_on_every_device() {
    let mut rig = Rig::new();
    let mut frame = Frame::new(4);
    let [from, to] = [(); 2].map(|()| frame.image(RGBA));
    let uses = [Use::new(from, Usage::TransferRead), Use::new(to, Usage::TransferWrite)];
    frame.graph.transfer("scale").uses(uses[0]).uses(uses[1]).queue(Queue::Transfer).keep();
    let blit = |pass: &mut PassContext| pass.blit(0, 1, framewright_schema::Filter::Linear);
    assert_fails(rig.submit(&frame, blit), "pass `scale`: the transfer queue cannot blit");
    assert_fails(
        rig.submit(&frame, |pass| pass.copy_region(0, 1, [0; 2], [1; 2], [1; 2])),
        "the transfer queue may be unable",
    );
}

/// A pass that is split, between two that would otherwise share its render pass.
fn split_frame(rig: &mut Rig) -> Frame {
    let mut frame = Frame::new(4);
    let (image, depth) = (frame.image(RGBA), frame.image(Format::Depth32FloatStencil8));
    for tag in 0..3 {
        let pass = frame.graph.graphics("heavy").uses(Use::color(image)).uses(Use::new(depth, Usage::DepthWrite));
        if tag == 1 { pass.secondary() } else { pass }.tag(tag);
    }
    rig.read(&mut frame, image, 64);
    frame
}

#[test]
fn the_parts_of_a_pass_are_drawn_in_order_whichever_thread_records_them() {
    let mut rig = Rig::new();
    let fill = rig.pipeline("fill", &[], Blend::Replace, Some(Format::Depth32FloatStencil8));
    let frame = split_frame(&mut rig);
    let columns_from = |x: u32, grey: u8, pass: &mut PassContext| {
        pass.set_scissor(Rect { x, y: 0, width: 4, height: 4 });
        Paint::grey(grey).draw(pass, &fill, &[])
    };
    let mut objects = Vec::new();
    for time in [true, false, false] {
        rig.executor.queries = Queries { time, samples: true };
        let results = rig.run(&frame, |pass| match pass.tag {
            0 => columns_from(0, 1, pass),
            1 => pass.split(2, |parts| {
                let record =
                    |part: u32| parts.record(part as usize, |pass| columns_from(1 + part, 10 + part as u8, pass));
                thread::scope(|scope| scope.spawn(|| record(1)).join().unwrap()).and(record(0))
            }),
            _ => columns_from(3, 2, pass),
        });
        assert_eq!(reds(&results[0]), [1, 10, 11, 2].repeat(4));
        objects.push(rig.device.footprint().objects);
    }
    assert_eq!(objects[1], objects[2], "the secondary command buffers are used again");
}

#[test]
fn a_part_that_is_recorded_twice_or_never_is_named() {
    let mut rig = Rig::new();
    let frame = split_frame(&mut rig);
    let mut split = |tag, parts_to_record: &[usize]| {
        let record = |parts: &Parts| parts_to_record.iter().try_for_each(|&part| parts.record(part, nothing));
        rig.submit(&frame, |pass| if pass.tag == tag { pass.split(2, record) } else { Ok(()) })
    };
    assert_fails(split(1, &[0]), "pass `heavy`: part 1 of 2 was never recorded");
    assert_fails(split(1, &[1, 1]), "part 1 of 2 was recorded twice");
    assert_fails(split(1, &[2]), "there is no part 2 of 2");
    assert_fails(split(0, &[0, 1]), "only a pass that is declared `secondary`");
    split(1, &[1, 0]).unwrap();
}
