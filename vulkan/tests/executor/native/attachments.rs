//! Samples, views, inputs, shading rates, slices, and passes with no attachment.

use framewright_schema::Format;

use super::*;
use crate::{mock::Mock, workloads::STORAGE};

const FOUR: ImageDesc = ImageDesc::scaled(RGBA, 1.0).multisampled(4);

/// Two passes each add to two of the four samples, and the second resolves.
fn multisampled(frame: &mut Frame, secondary: bool) -> [ResourceId; 2] {
    let depth_format = Format::Depth32Float;
    let samples = frame.graph.resource("samples", Resource::image(FOUR));
    let depths = frame.graph.resource("depths", Resource::image(ImageDesc { format: depth_format, ..FOUR }));
    let (color, depth) = (frame.image(RGBA), frame.image(depth_format));
    let tested = Use::new(depths, Usage::DepthWrite);
    frame.graph.graphics("first").uses(Use::color(samples)).uses(tested).tag(0b0011);
    let second = frame.graph.graphics("second").tag(0b0110);
    let second = second.uses_all([Use::color(samples), Use::resolve(color), tested, Use::resolve(depth)]);
    if secondary {
        second.secondary();
    }
    [color, depth]
}

#[test]
fn samples_are_resolved_in_their_render_pass_and_never_stored() {
    let mut rig = Rig::new();
    let desc = GraphicsDesc { colors: ADDED, depth: Some(Format::Depth32Float), samples: 4, ..Default::default() };
    let pipeline = drawing(&rig, &glsl("TWO_SAMPLES", "frag"), &[], desc).unwrap();
    let draw = |pass: &mut PassContext| {
        let paint = Paint { rounds: pass.tag as u32, depth: pass.tag as f32 / 8.0, ..Paint::grey(80) };
        paint.draw_with(pass, &pipeline, &DrawState { depth_write: true, ..DrawState::PLAIN }, &[])
    };
    for secondary in [true, false] {
        let mut frame = Frame::new(2);
        multisampled(&mut frame, secondary).into_iter().for_each(|resolved| _ = rig.read(&mut frame, resolved, 16));
        let record = |pass: &mut PassContext| match secondary && pass.tag == 0b0110 {
            true => pass.split(1, |parts| parts.record(0, draw)),
            false => draw(pass),
        };
        let results = in_every_mode(&mut rig, &frame, record).unwrap();
        assert_drawn(reds(&results[0]), &[(80 + 160) / 4 + 80 / 4; 4]);
        assert_drawn(words(&results[1]), &[0.375_f32.to_bits(); 4]);
    }
    let plan = &rig.compiler.compiled().plan;
    let stores: Vec<_> = plan.attachments.iter().map(|attachment| attachment.store).collect();
    assert_eq!(stores, [Store::DontCare, Store::Store, Store::DontCare, Store::Store]);
}

#[test]
fn samples_that_nothing_reads_go_to_lazy_memory_where_there_is_some() {
    let mut rig = Rig::mocked(Mock { lazy_memory: true, ..Mock::default() });
    let mut classes = |read_later: bool| {
        let mut frame = Frame::new(2);
        let [color, _] = multisampled(&mut frame, false);
        frame.graph.compute("reader").uses(Use::sampled(if read_later { ResourceId(0) } else { color })).keep();
        let plan = &rig.compiler.compile(&frame.graph, &mut rig.executor).unwrap().plan;
        plan.physicals.iter().map(|physical| physical.placement.unwrap().needs.class).collect::<Vec<_>>()
    };
    assert_eq!((classes(false), classes(true)), (vec![1, 1, 0, 0], vec![0, 1, 0, 0]));
}

#[test]
fn a_depth_resolve_that_the_device_lacks_is_named() {
    let mut rig = Rig::new();
    let mut frame = Frame::new(2);
    let depths = frame.graph.resource("depths", Resource::image(ImageDesc { format: Format::Depth32Float, ..FOUR }));
    let depth = frame.image(Format::Depth32Float);
    frame
        .graph
        .graphics("prepass")
        .uses(Use::new(depths, Usage::DepthWrite))
        .uses(Use::new(depth, Usage::ResolveMax))
        .keep();
    let mut resolves = vk::PhysicalDeviceDepthStencilResolveProperties::default();
    let mut all = vk::PhysicalDeviceProperties2::default().push_next(&mut resolves);
    unsafe { rig.device.instance().get_physical_device_properties2(rig.device.physical(), &mut all) };
    match resolves.supported_depth_resolve_modes.contains(vk::ResolveModeFlags::MAX) {
        true => _ = rig.run(&frame, nothing),
        false => assert_fails(rig.submit(&frame, nothing), "pass `prepass` resolves depth by MAX"),
    }
}

#[test]
fn a_multiview_pass_draws_each_eye_and_each_camera_then_has_its_layer() {
    needing(Features::MULTIVIEW, |rig| {
        let desc = GraphicsDesc { colors: ADDED, ..Default::default() };
        let both = drawing(rig, &glsl("VIEW", "frag"), &[], GraphicsDesc { views: 2, ..desc })?;
        let one = drawing(rig, &spirv("fill"), &[], desc)?;
        let mut frame = Frame::new(2);
        frame.camera(2);
        let eyes = frame.graph.resource("eyes", Resource::camera_layers(ImageDesc::scaled(RGBA, 1.0), 2));
        frame.graph.graphics("sky").uses(Use::color(eyes).layers(0, 2)).multiview().scope(Scope::Before);
        frame.graph.graphics("right eye").uses(Use::color(eyes)).cameras(0b10);
        rig.read(&mut frame, eyes, 16);
        let record = |pass: &mut PassContext| match pass.camera {
            None => Paint::grey(10).draw(pass, &both, &[]),
            Some(_) => Paint::grey(3).draw(pass, &one, &[]),
        };
        assert_drawn(reds(&in_every_mode(rig, &frame, record)?.concat()), &[10, 10, 10, 10, 23, 23, 23, 23]);
        Ok(())
    });
}

#[test]
fn an_input_is_read_in_the_render_pass_that_drew_it() {
    needing(Features::LOCAL_READ, |rig| {
        let (written, unwritten) = (ADDED[0], ColorTarget { write: false, ..ADDED[0] });
        let desc = |colors| GraphicsDesc { colors, ..Default::default() };
        let (first, second) = ([written, unwritten], [unwritten, written]);
        let fill = drawing(rig, &spirv("fill"), &[], desc(&first))?;
        let light = drawing(rig, &glsl("LIGHT", "frag"), &[vk::DescriptorType::INPUT_ATTACHMENT], desc(&second))?;
        let mut frame = Frame::new(2);
        let (albedo, lit) = (frame.image(RGBA), frame.image(RGBA));
        for _ in 0..2 {
            frame.graph.graphics("g-buffer").uses(Use::color(albedo)).uses(Use::color(lit));
            frame.graph.graphics("light").uses(Use::input(albedo)).uses(Use::color(lit)).tag(1);
        }
        rig.read(&mut frame, lit, 16);
        let record = |pass: &mut PassContext| match pass.tag {
            0 => Paint::grey(20).draw(pass, &fill, &[]),
            _ => Paint::grey(1).draw(pass, &light, &[0]),
        };
        assert_drawn(reds(&in_every_mode(rig, &frame, record)?[0]), &[41 + 81; 4]);
        let plan = &rig.compiler.compiled().plan;
        assert_eq!(plan.attachments.iter().map(|it| it.store).collect::<Vec<_>>(), [Store::DontCare, Store::Store]);
        Ok(())
    });
}

#[test]
fn a_shading_rate_attachment_rules_squares_of_pixels() {
    needing(Features::SHADING_RATE_ATTACHMENT, |rig| {
        let desc = GraphicsDesc { colors: ADDED, shading_rate: true, ..Default::default() };
        let pipeline = drawing(rig, &glsl("SHOW_PLACE", "frag"), &[], desc)?;
        let mut frame = Frame::new(16);
        const TWO_BY_TWO: u32 = 0b0101;
        let rates =
            Resource::image(ImageDesc::scaled(Format::R8Uint, 1.0 / 8.0)).cleared_to(ClearValue([TWO_BY_TWO; 4]));
        let (rates, image) = (frame.graph.resource("rates", rates), frame.image(RGBA));
        frame.graph.graphics("coarse").uses(Use::color(image)).uses(Use::new(rates, Usage::ShadingRate));
        rig.read(&mut frame, image, 16 * 16 * 4);
        let results = in_every_mode(rig, &frame, |pass| Paint::default().draw(pass, &pipeline, &[]))?;
        assert_drawn(reds(&results[0][..16]), &[1, 1, 3, 3]);
        Ok(())
    });
}

#[test]
fn slices_of_a_volume_are_drawn_and_cleared_apart() {
    let mut rig = Rig::new();
    let fill = rig.pipeline("fill", &[], Blend::Additive, None);
    let mut frame = Frame::new(1);
    let desc = ImageDesc { size: Size::Fixed([1, 1, 4]), kind: ImageKind::D3, ..ImageDesc::scaled(RGBA, 1.0) };
    let volume = frame.graph.resource("fog", Resource::image(desc).cleared_to(ClearValue::color(Paint::grey(5).color)));
    let slice = |index| Use::color(volume).layer(index);
    for (used, grey) in [(slice(1), 10), (slice(2), 20), (slice(1), 30), (slice(2).clear(), 1)] {
        frame.graph.graphics("slice").uses(used).tag(grey);
    }
    rig.read(&mut frame, volume, 16);
    let results = in_every_mode(&mut rig, &frame, |pass| Paint::grey(pass.tag as u8).draw(pass, &fill, &[])).unwrap();
    assert_drawn(reds(&results[0]), &[5, 45, 6, 5]);
}

#[test]
fn a_pass_with_no_attachment_has_the_size_of_what_it_writes_or_of_its_camera() {
    let mut rig = Rig::new();
    let count = drawing(&rig, &spirv("count_atomically"), STORAGE, GraphicsDesc::default()).unwrap();
    let mut frame = Frame::new(5);
    let [first, second] = [(); 2].map(|()| frame.graph.resource("count", Resource::buffer(4)));
    let voxels = frame.graph.resource("voxels", Resource::image(ImageDesc::fixed(RGBA, [3, 2])));
    frame.graph.graphics("lists").uses(Use::new(first, Usage::StorageWrite));
    frame
        .graph
        .graphics("voxels")
        .uses(Use::new(second, Usage::StorageWrite))
        .uses(Use::new(voxels, Usage::StorageWrite));
    [first, second].into_iter().for_each(|counter| _ = rig.read(&mut frame, counter, 4));
    let results = in_every_mode(&mut rig, &frame, |pass| Paint::default().draw(pass, &count, &[0])).unwrap();
    assert_drawn(words(&results.concat()), &[25, 6]);
}

#[test]
fn samples_are_resolved_into_any_mip_and_layer() {
    let mut rig = Rig::new();
    let pipeline =
        drawing(&rig, &spirv("fill"), &[], GraphicsDesc { colors: ADDED, samples: 4, ..Default::default() }).unwrap();
    for (mip, layer, drawn) in [(0, 0, 0..4), (0, 1, 4..8), (1, 0, 8..9)] {
        let mut frame = Frame::new(1);
        let side = 2 >> mip;
        let samples =
            frame.graph.resource("samples", Resource::image(ImageDesc::fixed(RGBA, [side; 2]).multisampled(4)));
        let image = frame
            .graph
            .resource("eyes", Resource::image(ImageDesc { mips: 2, layers: 2, ..ImageDesc::fixed(RGBA, [2, 2]) }));
        frame.graph.graphics("eye").uses(Use::color(samples)).uses(Use::resolve(image).mip(mip).layer(layer));
        rig.read(&mut frame, image, 40);
        let results = in_every_mode(&mut rig, &frame, |pass| Paint::grey(9).draw(pass, &pipeline, &[]));
        if is_old_lavapipe(&rig.device) && (mip, layer) != (0, 0) {
            assert_fails(results, "pass `eye` resolves into a later mip or layer");
        } else {
            let texels: Vec<_> = (0..10).map(|texel| if drawn.contains(&texel) { 9 } else { 0 }).collect();
            assert_drawn(reds(&results.unwrap()[0]), &texels);
        }
    }
}

#[test]
fn depth_is_resolved_into_a_later_layer_unless_the_driver_gets_that_wrong() {
    let (mut rig, mut frame) = (Rig::new(), Frame::new(1));
    let desc = ImageDesc::fixed(Format::Depth32Float, [1, 1]);
    let samples = Resource::image(desc.multisampled(4)).cleared_to(ClearValue::depth(0.5, 0));
    let samples = frame.graph.resource("samples", samples);
    let eyes = frame.graph.resource("eyes", Resource::image(ImageDesc { layers: 2, ..desc }));
    frame.graph.graphics("eye").uses(Use::new(samples, Usage::DepthWrite)).uses(Use::resolve(eyes).layer(1));
    rig.read(&mut frame, eyes, 8);
    let results = in_every_mode(&mut rig, &frame, nothing);
    if rig.device.name().starts_with("llvmpipe") {
        assert_fails(results, "pass `eye` resolves depth in a later mip or layer");
    } else {
        assert_drawn(words(&results.unwrap()[0]), &[0, 0.5_f32.to_bits()]);
    }
}
