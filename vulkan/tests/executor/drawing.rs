//! Native passes of each kind give the right texels.

use framewright_schema::{Blend, Compare, Cull, DepthCompare, Filter, Format, RenderState, Stencil, StencilOp};
use framewright_vulkan::{graph::*, *};

use crate::{
    mock::{self, Mock},
    rig::*,
    workloads::*,
};

const DEPTH: Format = Format::Depth32FloatStencil8;

#[test]
fn a_chain_runs_for_each_camera_in_two_images_of_memory() {
    let mut rig = Rig::new();
    let add = rig.pipeline("add", SAMPLED, Blend::Replace, None);
    let mut frame = Frame::new(4);
    frame.camera(2);
    let last = chain(&mut frame, 20);
    rig.read(&mut frame, last, 64);
    let results = rig.run(&frame, |pass| Paint::grey(1 + pass.camera.unwrap() as u8).draw(pass, &add, &[1]));
    assert_eq!((reds(&results[0]), reds(&results[1][..16])), (vec![20; 16], vec![40; 4]));
    let plan = &rig.compiler.compiled().plan;
    assert!(plan.heap_bytes() * 10 < plan.unaliased_bytes());
}

#[test]
fn decals_share_one_render_pass_as_large_as_their_scissors_and_bind_once() {
    let mut rig = Rig::mocked(Mock::default());
    let decal = rig.pipeline("decal", &[], Blend::Additive, None);
    let desc = ImageDesc::fixed(RGBA, [16, 16]);
    let usage = vk::ImageUsageFlags::COLOR_ATTACHMENT;
    let image = rig.executor.resources.create_image("target", desc.resolve([1, 1]), usage).unwrap();
    let mut frame = Frame::new(16);
    let (target, places) = (frame.owned(desc, image), [4, 5, 5, 9, 40]);
    decals(&mut frame, target, &places);
    rig.read(&mut frame, target, 1024);
    assert_eq!(reds(&rig.run(&frame, |pass| draw_decal(pass, &decal))[0]), expected_decals(&places));

    let counts = mock::count(["vkCmdBindPipeline", "vkCmdSetViewport", "vkCmdSetCullMode", "vkCmdSetScissor"]);
    assert_eq!(counts, [1, 1, 1, 3]);
    let areas = mock::STATE.with_borrow(|state| state.render_areas.clone());
    assert_eq!(areas, [convert::rect(Rect { x: 3, y: 3, width: 9, height: 9 })]);
}

#[test]
fn a_clear_reaches_past_the_scissors() {
    let mut rig = Rig::new();
    let decal = rig.pipeline("decal", &[], Blend::Additive, None);
    for (time, grey) in [(false, 3), (true, 7)] {
        let mut frame = Frame::new(16);
        let cleared =
            Resource::image(ImageDesc::scaled(RGBA, 1.0)).cleared_to(ClearValue::color(Paint::grey(grey).color));
        let target = frame.graph.resource("target", cleared);
        decals(&mut frame, target, &[2, 3]);
        rig.read(&mut frame, target, 1024);
        rig.executor.queries.time = time;
        let expected: Vec<_> = expected_decals(&[2, 3]).iter().map(|red| red + grey).collect();
        assert_eq!(reds(&rig.run(&frame, |pass| draw_decal(pass, &decal))[0]), expected);
    }
}

#[test]
fn each_blend_follows_its_formula() {
    let mut rig = Rig::new();
    let (source, target) = ([0.4, 0.0, 0.0, 0.2], [0.2, 0.0, 0.0, 0.6]);
    let expected = [
        (Blend::Replace, [102, 51]),
        (Blend::Alpha, [61, 173]),
        (Blend::Premultiplied, [143, 173]),
        (Blend::Additive, [153, 204]),
        (Blend::Multiply, [20, 31]),
    ];
    let mut frame = Frame::new(1);
    let image = frame
        .graph
        .resource("image", Resource::image(ImageDesc::scaled(RGBA, 1.0)).cleared_to(ClearValue::color(target)));
    frame.graph.graphics("blend").uses(Use::color(image));
    rig.read(&mut frame, image, 4);
    for (blend, [red, alpha]) in expected {
        let fill = rig.pipeline("fill", &[], blend, None);
        let result = rig.run(&frame, |pass| Paint { color: source, ..Paint::default() }.draw(pass, &fill, &[]));
        assert!(result[0][0].abs_diff(red) <= 1 && result[0][3].abs_diff(alpha) <= 1, "{blend}: {result:?}");
    }
}

#[test]
fn mips_are_drawn_and_blitted_one_from_another() {
    let mut rig = Rig::new();
    let add = rig.pipeline("add", SAMPLED, Blend::Replace, None);
    let mut frame = Frame::new(8);
    let image =
        frame.graph.resource("mips", Resource::image(ImageDesc { mips: u8::MAX, ..ImageDesc::scaled(RGBA, 1.0) }));
    for mip in 1..3 {
        frame
            .graph
            .graphics("down")
            .uses(Use::color(image).mip(mip).overwrite())
            .uses(Use::sampled(image).mip(mip - 1));
    }
    let (from, to) = (Use::new(image, Usage::TransferRead).mip(2), Use::new(image, Usage::TransferWrite).mip(3));
    frame.graph.transfer("blit").uses(from).uses(to.overwrite()).tag(1);
    rig.read(&mut frame, image, 85 * 4);
    let results = rig.run(&frame, |pass| match pass.tag {
        0 => Paint::grey(9).draw(pass, &add, &[1]),
        _ => pass.blit(0, 1, Filter::Linear),
    });
    assert_eq!(reds(&results[0]), [vec![0; 64], vec![9; 16], vec![18; 5]].concat());
}

#[test]
fn a_rectangle_is_copied_into_a_larger_image() {
    let mut rig = Rig::new();
    let mut frame = Frame::new(3);
    let small = Resource::image(ImageDesc::fixed(RGBA, [2, 2])).cleared_to(ClearValue::color(Paint::grey(7).color));
    let (small, large) = (frame.graph.resource("small", small), frame.image(RGBA));
    frame
        .graph
        .transfer("inset")
        .uses(Use::new(small, Usage::TransferRead))
        .uses(Use::new(large, Usage::TransferWrite));
    rig.read(&mut frame, large, 36);
    let results = rig.run(&frame, |pass| {
        assert_fails(pass.copy_region(0, 1, [0, 0], [2, 0], [2, 1]), "not inside an image of 3×3");
        pass.copy_region(0, 1, [0, 1], [1, 2], [2, 1])
    });
    assert_eq!(reds(&results[0]), [0, 0, 0, 0, 0, 0, 0, 7, 7]);
}

#[test]
fn a_pass_that_reads_its_target_sees_what_was_there_before() {
    let mut rig = Rig::new();
    let add = rig.pipeline("add", SAMPLED, Blend::Additive, None);
    let mut frame = Frame::new(2);
    let image = frame.image(RGBA);
    for _ in 0..3 {
        frame.graph.graphics("double").uses(Use::color(image)).uses(Use::sampled(image));
    }
    rig.read(&mut frame, image, 16);
    assert_eq!(reds(&rig.run(&frame, |pass| Paint::grey(5).draw(pass, &add, &[1]))[0]), [35; 4]);
    assert!(rig.compiler.compiled().plan.steps.iter().any(|step| matches!(step, Step::Copy { .. })));
}

/// Draws each grey at its depth over a buffer that is cleared to the far plane, and gives the grey and depth left.
fn layers(rig: &mut Rig, fill: &Pipeline, reversed: bool, draws: &[(u8, f32, RenderState, Usage)]) -> (u8, f32) {
    let mut frame = Frame::new(1);
    let far = ClearValue::depth(if reversed { 0.0 } else { 1.0 }, 0);
    let (color, depth) = (
        frame.image(RGBA),
        frame.graph.resource("depth", Resource::image(ImageDesc::scaled(DEPTH, 1.0)).cleared_to(far)),
    );
    for (tag, draw) in (0..).zip(draws) {
        frame.graph.graphics("layer").uses(Use::color(color)).uses(Use::new(depth, draw.3)).tag(tag);
    }
    rig.read(&mut frame, color, 4);
    rig.read(&mut frame, depth, 4);
    let results = rig.run(&frame, |pass| {
        let (grey, depth, render, _) = draws[pass.tag as usize];
        let paint = Paint { depth: if reversed { 1.0 - depth } else { depth }, ..Paint::grey(grey) };
        paint.draw_with(pass, fill, &DrawState::new(&render, reversed, false), &[])
    });
    let depth = f32::from_bits(words(&results[1])[0]);
    (results[0][0], if reversed { 1.0 - depth } else { depth })
}

#[test]
fn render_states_mean_the_same_in_either_depth_direction() {
    let mut rig = Rig::new();
    let fill = rig.pipeline("fill", &[], Blend::Replace, Some(DEPTH));
    let (plain, write, read) = (RenderState::default(), Usage::DepthWrite, Usage::DepthRead);
    let comparing = |depth_compare| RenderState { depth_compare, ..plain };
    let stencil = |compare, reference| RenderState {
        stencil: Some(Stencil { compare, reference, pass: StencilOp::Replace, ..Stencil::default() }),
        ..plain
    };
    let first = (1, 0.5, stencil(Compare::Always, 3), write);
    let cases = [
        ((2, 0.25, plain, write), (2, 0.25)),
        ((2, 0.75, plain, write), (1, 0.5)),
        ((2, 0.25, plain, read), (2, 0.5)),
        ((2, 0.25, RenderState { depth_write: false, ..plain }, write), (2, 0.5)),
        ((2, 0.5, comparing(DepthCompare::Nearer), write), (1, 0.5)),
        ((2, 0.5, RenderState { depth_bias: 8.0, ..comparing(DepthCompare::Nearer) }, read), (2, 0.5)),
        ((2, 0.75, comparing(DepthCompare::Farther), write), (2, 0.75)),
        ((2, 0.75, comparing(DepthCompare::Always), write), (2, 0.75)),
        ((2, 0.25, RenderState { cull: Cull::Front, ..plain }, write), (1, 0.5)),
        ((2, 0.25, stencil(Compare::Equal, 3), read), (2, 0.5)),
        ((2, 0.25, stencil(Compare::Equal, 4), write), (1, 0.5)),
    ];
    for reversed in [false, true] {
        for (second, expected) in cases {
            assert_eq!(
                layers(&mut rig, &fill, reversed, &[first, second]),
                expected,
                "{second:?}, reversed {reversed}"
            );
        }
    }
}

#[test]
fn depth_is_tested_and_sampled_in_one_pass() {
    let mut rig = Rig::new();
    let show = rig.pipeline("show_depth", SAMPLED, Blend::Replace, Some(DEPTH));
    let mut frame = Frame::new(2);
    let depth = frame
        .graph
        .resource("depth", Resource::image(ImageDesc::scaled(DEPTH, 1.0)).cleared_to(ClearValue::depth(0.2, 9)));
    let color = frame.image(RGBA);
    frame
        .graph
        .graphics("show")
        .uses(Use::color(color))
        .uses(Use::new(depth, Usage::DepthRead))
        .uses(Use::sampled(depth));
    rig.read(&mut frame, color, 16);
    let state = DrawState::new(&RenderState::default(), false, false);
    assert_eq!(reds(&rig.run(&frame, |pass| Paint::default().draw_with(pass, &show, &state, &[2]))[0]), [51; 4]);
}

#[test]
fn buffers_start_zeroed_and_feed_indirect_dispatches() {
    let mut rig = Rig::new();
    let count = rig.compute("count", STORAGE);
    let mut frame = Frame::new(1);
    let [arguments, bins] = [12, 32].map(|bytes| frame.graph.resource("buffer", Resource::buffer(bytes)));
    let mut callbacks = Callbacks::default();
    let pass = frame.graph.compute("arguments").uses(Use::new(arguments, Usage::StorageWrite)).id();
    callbacks.on(pass, |pass| {
        pass.bind(&count);
        Paint { rounds: 1, ..Paint::default() }.push(pass, &[0])?;
        pass.dispatch([3, 1, 1])
    });
    let pass = frame
        .graph
        .compute("bins")
        .uses(Use::new(bins, Usage::StorageWrite))
        .uses(Use::new(arguments, Usage::Indirect))
        .id();
    callbacks.on(pass, |pass| {
        pass.bind(&count);
        Paint { rounds: 5, ..Paint::default() }.push(pass, &[0])?;
        pass.dispatch_indirect(pass.buffer(1)?);
        Ok(())
    });
    rig.read(&mut frame, arguments, 12);
    rig.read(&mut frame, bins, 32);
    for _ in 0..2 {
        let results = rig.run(&frame, |pass| callbacks.run(pass));
        assert_eq!(words(&results[0]), [1, 2, 3]);
        assert_eq!(words(&results[1]), [5, 6, 7, 8, 9, 10, 0, 0]);
    }
}

#[test]
fn meshes_are_drawn_from_owned_and_per_frame_buffers() {
    let mut rig = Rig::new();
    let desc = GraphicsDesc {
        vertex: &spirv("mesh"),
        fragment: Some(&spirv("fill")),
        layout: PipelineLayout { bindings: &bindings(&[]), push_constants: Some((vk::ShaderStageFlags::VERTEX, 4)) },
        vertex_buffers: &[vk::VertexInputBindingDescription::default().stride(8)],
        vertex_attributes: &[vk::VertexInputAttributeDescription::default().format(vk::Format::R32G32_SFLOAT)],
        colors: &[ColorTarget::new(RGBA, Blend::Additive)],
        ..Default::default()
    };
    // From another thread, as a renderer makes its pipelines.
    let make = || unsafe { rig.device.graphics_pipeline(&desc) };
    let pipeline = std::thread::scope(|scope| scope.spawn(make).join()).unwrap().unwrap();
    let left_half = [[-1f32, -1.0], [0.0, -1.0], [0.0, 1.0], [-1.0, 1.0]];
    let vertices = rig.executor.resources.create_buffer("vertices", 32).unwrap();
    rig.executor.resources.write_buffer(vertices, 0, bytemuck::bytes_of(&left_half)).unwrap();
    let mut frame = Frame::new(2);
    let image = frame.image(RGBA);
    frame.graph.graphics("mesh").uses(Use::color(image));
    rig.read(&mut frame, image, 16);
    let results = rig.run(&frame, |pass| {
        let indices = pass.resources.write(bytemuck::bytes_of(&[0u16, 1, 2, 0, 2, 3]))?;
        let arguments = pass.resources.write(bytemuck::bytes_of(&[6u32, 2, 0, 0, 0]))?;
        pass.bind_with(&pipeline, &DrawState { cull: Cull::Back, ..DrawState::PLAIN });
        Paint::grey(1).push(pass, &[])?;
        pass.push_constants(&[0; 4])?;
        pass.bind_vertices(&[pass.resources.buffer(vertices)?]);
        pass.bind_indices(indices, vk::IndexType::UINT16);
        pass.draw_indexed(0..6, 0, 0..1);
        pass.set_scissor(Rect { x: 0, y: 1, width: 9, height: u32::MAX });
        pass.draw_indexed_indirect(arguments);
        pass.bind_with(&pipeline, &DrawState { cull: Cull::Back, mirrored: true, ..DrawState::PLAIN });
        pass.draw_indexed(0..6, 0, 0..1);
        Ok(())
    });
    assert_eq!(reds(&results[0]), [1, 0, 3, 0]);
}

#[test]
fn a_mistake_in_a_pass_is_an_error_that_names_it() {
    type Mistake<'a> = (&'a dyn Fn(&mut PassContext) -> Result<()>, &'a str);
    let mut rig = Rig::new();
    let add = rig.pipeline("add", SAMPLED, Blend::Replace, None);
    let mut frame = Frame::new(2);
    let last = chain(&mut frame, 2);
    rig.read(&mut frame, last, 16);
    let pushing = |pass: &mut PassContext, make: fn(Descriptor) -> Vec<Descriptor>| {
        pass.bind(&add);
        let paint = Paint::default().descriptor(pass)?;
        pass.push_descriptors(&make(paint))
    };
    let mistakes: [Mistake; 9] = [
        (&|pass| pass.view(2).map(drop), "pass `link`: use 2 was asked for, but the pass declared 2"),
        (&|pass| pass.buffer(0).map(drop), "not a buffer"),
        (&|pass| pass.descriptor(0).map(drop), "Color, which has no descriptor"),
        (&|pass| pass.view_as(1, vk::ImageViewType::CUBE).map(drop), "cannot be viewed as CUBE"),
        (&|pass| pass.copy(1, 0), "not from Sampled to Color"),
        (&|pass| pass.push_constants(&[0; 4]), "4 bytes of push constants"),
        (&|pass| pass.dispatch([1, u32::MAX, 1]), "past this device's limit"),
        (&|pass| pushing(pass, |paint| vec![paint]), "1 descriptors were given"),
        (&|pass| pushing(pass, |paint| vec![paint; 2]), "takes SAMPLED_IMAGE, not UNIFORM_BUFFER"),
    ];
    for (mistake, message) in mistakes {
        assert_fails(rig.submit(&frame, mistake), message);
        // The command buffer is still valid, and the frame's readback does not count.
        rig.gpu.submit().unwrap();
    }
    assert_eq!(reds(&rig.run(&frame, |pass| Paint::grey(3).draw(pass, &add, &[1]))[0]), [6; 4]);
}

#[test]
fn validation_catches_a_planted_missing_barrier() {
    let mut rig = Rig::new();
    let mut frame = Frame::new(1);
    let [first, second] = [4, 4].map(|bytes| frame.graph.resource("buffer", Resource::buffer(bytes)));
    let [first, second] = [first, second].map(|buffer| Use::new(buffer, Usage::TransferWrite).overwrite());
    frame.graph.transfer("hazard").uses(first).uses(second).keep();
    rig.run(&frame, |pass| {
        let (from, to, (device, commands)) = (pass.buffer(0)?.buffer, pass.buffer(1)?.buffer, pass.raw());
        for buffer in [from, to, from] {
            unsafe { device.cmd_fill_buffer(commands, buffer, 0, 4, 1) };
        }
        Ok(())
    });
    let messages = rig.gpu.messages().take();
    assert!(messages.len() == 1 && messages[0].contains("SYNC-HAZARD-WRITE-AFTER-WRITE"), "{messages:?}");
}
