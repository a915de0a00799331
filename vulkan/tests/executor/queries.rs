//! Times and sample counts.

use std::time::Duration;

use framewright_schema::Blend;
use framewright_vulkan::{graph::*, *};

use crate::{rig::*, workloads::*};

#[test]
fn a_heavy_pass_in_a_merged_render_pass_is_charged_to_itself() {
    let mut rig = Rig::new();
    let toil = rig.pipeline("toil", &[], Blend::Additive, None);
    let mut frame = Frame::new(64);
    let image = frame.image(RGBA);
    let passes = [(); 3].map(|()| frame.graph.graphics("toil").uses(Use::color(image)).id());
    rig.read(&mut frame, image, 64 * 64 * 4);
    rig.executor.queries.time = true;
    for heavy in passes {
        // The least of several frames leaves out the driver's shader compilation, and other processes.
        let mut least = [Duration::MAX; 3];
        for _ in 0..5 {
            rig.run(&frame, |pass| {
                Paint { rounds: if pass.pass == heavy { 1500 } else { 0 }, ..Paint::default() }.draw(pass, &toil, &[])
            });
            let measured = rig.executor.measurements().unwrap().unwrap();
            for (least, pass) in least.iter_mut().zip(passes) {
                *least = measured.get(pass, Some(0)).unwrap().time.unwrap().min(*least);
            }
        }
        let others = least.iter().sum::<Duration>() - least[heavy.index()];
        assert!(least[heavy.index()] > 2 * others, "{heavy:?} is heavy, but they took {least:?}");
    }
    assert_eq!(rig.compiler.compiled().plan.render_passes.len(), 1);
}

#[test]
fn timing_changes_no_pixel_when_the_first_of_some_textured_decals_is_offscreen() {
    let mut rig = Rig::new();
    let decal = rig.pipeline("decal", &[], Blend::Additive, None);
    let (desc, mut frame) = (ImageDesc::fixed(RGBA, [1, 1]), Frame::new(16));
    let image = frame.image(RGBA);
    for place in [40, 3, 50, 9, 60] {
        let texture = rig.executor.resources.create_image("texture", desc.resolve([1, 1]), Default::default()).unwrap();
        let texture = frame.owned(desc, texture);
        decal_at(&mut frame, image, place).uses(Use::sampled(texture));
    }
    rig.read(&mut frame, image, 1024);
    for (time, poison) in [(false, false), (true, false), (true, true)] {
        (rig.executor.queries.time, rig.compiler.options.poison) = (time, poison);
        assert_eq!(reds(&rig.run(&frame, |pass| draw_decal(pass, &decal))[0]), expected_decals(&[3, 9]));
    }
    assert_eq!(rig.executor.measurements().unwrap().unwrap().passes.len(), 3);
}

#[test]
fn passes_that_ask_are_counted_for_the_newest_finished_frame() {
    let mut rig = Rig::new();
    let fill = rig.pipeline("fill", &[], Blend::Additive, None);
    let mut frame = Frame::new(16);
    frame.camera(4);
    let image = frame.image(RGBA);
    frame.graph.graphics("whole").uses(Use::color(image)).tag(100);
    decals(&mut frame, image, &[4, 8]);
    rig.read(&mut frame, image, 1024);
    let record = |pass: &mut PassContext| {
        if pass.tag != 8 {
            pass.count_samples();
        }
        Paint::grey(1).draw(pass, &fill, &[])
    };
    rig.run(&frame, record);
    assert_eq!(rig.executor.measurements(), Ok(None));

    rig.executor.queries.samples = true;
    let numbers = [(); 4].map(|()| rig.submit(&frame, record).unwrap());
    let measured = rig.executor.measurements().unwrap().unwrap();
    let counts: Vec<_> =
        measured.passes.iter().map(|pass| (pass.tag, pass.camera.unwrap(), pass.samples.unwrap(), pass.time)).collect();
    assert_eq!(
        (measured.frame, counts),
        (numbers[1], vec![(100, 0, 256, None), (4, 0, 16, None), (100, 1, 16, None), (4, 1, 9, None)])
    );
}
