//! What holds from frame to frame: histories, render sizes and views.

use framewright_schema::Filter;

use super::*;
use crate::workloads::SAMPLED;

/// Each frame adds 10 to the one before, for each of these cameras.
fn accumulate(rig: &mut Rig, cameras: &[(&str, u32)], usage: Usage) -> Frame {
    let mut frame = Frame::default();
    cameras.iter().for_each(|&(name, side)| _ = frame.graph.camera(name, Camera::of_size([side; 2])));
    let image = Resource::image(ImageDesc::scaled(RGBA, 1.0)).cleared_to(ClearValue::color(Paint::grey(1).color));
    let history = frame.graph.history("sum", image);
    frame.graph.graphics("add").uses(Use::color(history.current).overwrite()).uses(Use::sampled(history.previous));
    frame.graph.compute("look").uses(Use::new(history.current, usage)).keep().tag(1);
    rig.read(&mut frame, history.current, 16);
    frame
}

#[test]
fn a_history_holds_last_frame_s_image_for_each_camera() {
    let mut rig = Rig::new();
    let add = rig.pipeline("add", SAMPLED, Blend::Replace, None);
    let record = |pass: &mut PassContext| if pass.tag == 0 { Paint::grey(10).draw(pass, &add, &[1]) } else { Ok(()) };
    let run = |rig: &mut Rig, cameras: &[(&str, u32)], usage| {
        let frame = accumulate(rig, cameras, usage);
        rig.run(&frame, record).iter().map(|texels| texels[0]).collect::<Vec<_>>()
    };
    let (left, right) = (("left", 2), ("right", 2));
    assert_drawn(run(&mut rig, &[left], Usage::Sampled), &[11]);
    assert_drawn(run(&mut rig, &[right, left], Usage::Sampled), &[11, 21]);
    // A new use needs another image, and loses nothing.
    assert_drawn(run(&mut rig, &[left, right], Usage::StorageRead), &[31, 21]);

    let frame = accumulate(&mut rig, &[left, right], Usage::Sampled);
    rig.begin(&frame);
    rig.executor.abandon();
    assert_drawn(run(&mut rig, &[left, ("right", 1)], Usage::StorageRead), &[41, 11]);
    let mut frame = accumulate(&mut rig, &[left], Usage::Sampled);
    frame.graph.reset_history(frame.graph.histories()[0]);
    assert_drawn(reds(&rig.run(&frame, record)[0]), &[11; 4]);
    assert_drawn(run(&mut rig, &[left, ("right", 1)], Usage::Sampled), &[21, 11]);
}

#[test]
fn a_render_size_that_changes_every_frame_needs_no_plan_and_no_memory() {
    const SIDE: u32 = 120;
    let mut rig = Rig::new();
    let show_place =
        drawing(&rig, &glsl("SHOW_PLACE", "frag"), &[], GraphicsDesc { colors: ADDED, ..Default::default() }).unwrap();
    let mut frame = Frame::new(SIDE);
    let (scene, screen) =
        (frame.graph.resource("scene", Resource::image(ImageDesc::dynamic(RGBA, 1.0))), frame.image(RGBA));
    frame.graph.graphics("scene").uses(Use::color(scene));
    frame
        .graph
        .transfer("scale up")
        .uses(Use::new(scene, Usage::TransferRead))
        .uses(Use::new(screen, Usage::TransferWrite).overwrite())
        .tag(1);
    rig.read(&mut frame, screen, (SIDE * SIDE * 4).into());

    let mut settled = None;
    for side in 1..=SIDE {
        frame.graph.set_render_size(0, [side, side.div_ceil(2)]);
        let results = rig.run(&frame, |pass| match pass.tag {
            0 => {
                assert_eq!((pass.size, pass.scissor), ([side, side.div_ceil(2)], Rect::covering(pass.size)));
                Paint::default().draw(pass, &show_place, &[])
            }
            _ => pass.blit(0, 1, Filter::Nearest),
        });
        let reds = reds(&results[0]);
        assert_drawn(vec![reds[0], reds[reds.len() - 1]], &[0, side as u8 - 1]);
        // The first frames make the readback's copies and the ring.
        let now = (rig.compiler.compiled().plan.id, rig.device.footprint());
        assert!(side < 4 || now == *settled.get_or_insert(now), "at {side}");
    }
    frame.graph.set_render_size(0, [SIDE + 1, 1]);
    assert_fails(rig.submit(&frame, nothing), "the render size of camera 0");
}

#[test]
fn a_transient_has_one_view_for_a_descriptor_array_until_the_plan_changes() {
    let mut rig = Rig::new();
    let (fill, add) =
        (rig.pipeline("fill", &[], Blend::Replace, None), rig.pipeline("add", SAMPLED, Blend::Additive, None));
    let mut frame = Frame::new(1);
    let textures = [(); 5].map(|()| frame.image(RGBA));
    let (sum, unread) = (frame.image(RGBA), frame.image(RGBA));
    (1..)
        .zip(textures)
        .for_each(|(grey, texture)| _ = frame.graph.graphics("paint").uses(Use::color(texture)).tag(grey));
    frame.graph.graphics("pick").uses(Use::color(sum)).uses_all(textures.map(Use::sampled));
    rig.read(&mut frame, sum, 4);

    rig.begin(&frame);
    let view = |rig: &Rig, resource| rig.executor.view(rig.compiler.compiled(), resource, 0);
    let (views, edition) = (textures.map(|texture| view(&rig, texture).unwrap().unwrap()), rig.executor.view_edition());
    assert_eq!(view(&rig, unread), Ok(None));
    for _ in 0..3 {
        let results = rig.run(&frame, |pass| {
            if pass.tag > 0 {
                return Paint::grey(pass.tag as u8).draw(pass, &fill, &[]);
            }
            pass.bind(&add);
            views.into_iter().try_for_each(|view| {
                let paint = Paint::default().descriptor(pass)?;
                pass.push_descriptors(&[
                    paint,
                    Descriptor::SampledImage(view, vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL),
                ])?;
                pass.draw(0..3, 0..1);
                Ok(())
            })
        });
        assert_drawn(reds(&results[0]), &[15]);
        assert_eq!(rig.executor.view_edition(), edition);
    }

    frame.graph.graphics("feedback").uses(Use::color(textures[0])).uses(Use::sampled(textures[0])).keep();
    rig.begin(&frame);
    assert_ne!(rig.executor.view_edition(), edition);
    assert_fails(view(&rig, textures[0]), "no one view serves all its uses");
}
