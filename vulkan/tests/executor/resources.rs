//! Owned images and buffers, uploads, readbacks and the ring.

use framewright_schema::{Blend, Filter, Format, Wrap};
use framewright_vulkan::{graph::*, *};

use crate::{rig::*, workloads::*};

fn reading_buffer(rig: &mut Rig, buffer: BufferId, bytes: u64) -> (Frame, ReadbackId) {
    let mut frame = Frame::new(1);
    let import = frame.import(Resource::buffer(bytes), State::UNDEFINED, State::UNDEFINED, buffer);
    let readback = rig.read(&mut frame, import, bytes);
    (frame, readback)
}

#[test]
fn every_mip_and_layer_is_uploaded_and_the_last_change_wins() {
    let mut rig = Rig::new();
    let descs = [
        ImageDesc { mips: 3, layers: 3, ..ImageDesc::fixed(Format::R8Uint, [5, 3]) },
        ImageDesc {
            mips: 2,
            kind: ImageKind::D3,
            size: Size::Fixed([2, 3, 4]),
            ..ImageDesc::fixed(Format::Rgba32Uint, [1, 1])
        },
    ];
    for desc in descs {
        let info = desc.resolve([1, 1]);
        let texels: Vec<u8> = (0..info.texel_bytes()).map(|byte| byte as u8).collect();
        let image = rig.executor.resources.create_image("image", info, Default::default()).unwrap();
        let mut frame = Frame::new(1);
        let import = frame.owned(desc, image);
        rig.read(&mut frame, import, info.texel_bytes());
        assert_eq!(rig.run(&frame, nothing)[0], vec![0; texels.len()]);

        rig.executor.resources.clear_image(image, ClearValue([1; 4])).unwrap();
        rig.executor.resources.upload_image(image, &texels).unwrap();
        assert_eq!(rig.run(&frame, nothing)[0], texels);
        assert_fails(rig.executor.resources.upload_image(image, &texels[1..]), "the image takes");
    }
}

#[test]
fn a_cube_is_sampled_without_the_graph() {
    let mut rig = Rig::new();
    let show = rig.pipeline(
        "show_cube",
        &[vk::DescriptorType::SAMPLED_IMAGE, vk::DescriptorType::SAMPLER],
        Blend::Replace,
        None,
    );
    let info = ImageInfo { format: RGBA, size: [2, 2, 1], mips: 2, layers: 6, kind: ImageKind::Cube, samples: 1 };
    let cube = rig.executor.resources.create_image("cube", info, Default::default()).unwrap();
    let texels = (0..6).flat_map(|face| [face; 16]).chain((10..16).flat_map(|face| [face; 4]));
    rig.executor.resources.upload_image(cube, &texels.collect::<Vec<u8>>()).unwrap();
    let mut frame = Frame::new(1);
    let image = frame.image(RGBA);
    frame.graph.graphics("show").uses(Use::color(image));
    rig.read(&mut frame, image, 4);
    for (mip, expected) in [(Some(Filter::Nearest), 13), (None, 3)] {
        let results = rig.run(&frame, |pass| {
            let paint = Paint { color: [0.0, -1.0, 0.0, 1.0], ..Paint::default() }.descriptor(pass)?;
            let sampler =
                pass.resources.sampler(SamplerDesc { mip, ..SamplerDesc::new(Filter::Nearest, Wrap::Clamp) })?;
            let cube = pass.resources.sampled(cube, vk::ImageViewType::CUBE)?;
            pass.bind(&show);
            pass.push_descriptors(&[paint, cube, Descriptor::Sampler(sampler)])?;
            pass.draw(0..3, 0..1);
            Ok(())
        });
        assert_eq!(results[0][0], expected);
    }

    // Each draw changes one descriptor, and must keep the other two.
    let black = rig.executor.resources.create_image("black", info, Default::default()).unwrap();
    for ((draws, expected), by_change) in
        [(2, 13), (3, 10), (4, 0), (5, 10)].into_iter().flat_map(|it| [(it, false), (it, true)])
    {
        let results = rig.run(&frame, |pass| {
            let mut facing = |x, y| Paint { color: [x, y, 0.0, 1.0], ..Paint::default() }.descriptor(pass);
            let (down, right) = (facing(0.0, -1.0)?, facing(1.0, 0.0)?);
            let [cube, black] = [cube, black].map(|it| pass.resources.sampled(it, vk::ImageViewType::CUBE).unwrap());
            let [top, mipped] = [None, Some(Filter::Nearest)].map(|mip| {
                let desc = SamplerDesc { mip, ..SamplerDesc::new(Filter::Nearest, Wrap::Clamp) };
                Descriptor::Sampler(pass.resources.sampler(desc).unwrap())
            });
            let lit = [right, cube, mipped];
            pass.bind(&show);
            assert!(!pass.change_descriptor(0, down)?, "nothing has been pushed");
            let all = [[down, cube, top], [down, cube, mipped], lit, [right, black, mipped], lit];
            for (descriptors, changed) in all[..draws].iter().zip([None, Some(2), Some(0), Some(1), Some(1)]) {
                match changed.filter(|_| by_change) {
                    Some(binding) => assert!(pass.change_descriptor(binding, descriptors[binding])?),
                    None => pass.push_descriptors(descriptors)?,
                }
                pass.draw(0..3, 0..1);
            }
            Ok(())
        });
        assert_eq!(results[0][0], expected);
    }

    let compiled = rig.compiler.compile(&frame.graph, &mut rig.executor).unwrap();
    unsafe { rig.executor.begin(&frame.graph, compiled, &frame.binds) }.unwrap();
    let late = rig.executor.resources.create_image("late", info, Default::default()).unwrap();
    assert_fails(rig.executor.resources.sampled(late, vk::ImageViewType::CUBE), "until the next");
}

#[test]
fn a_depth_image_that_is_never_attached_is_sampled_by_the_frame_that_clears_it() {
    let mut rig = Rig::new();
    let show = rig.pipeline("show_depth", SAMPLED, Blend::Replace, None);
    let (resources, info) =
        (&mut rig.executor.resources, ImageDesc::fixed(Format::Depth32Float, [1, 1]).resolve([1, 1]));
    let depth = resources.create_image("depth", info, Default::default()).unwrap();
    resources.clear_image(depth, ClearValue::depth(0.2, 0)).unwrap();
    let depth = resources.sampled(depth, vk::ImageViewType::TYPE_2D).unwrap();
    let mut frame = Frame::new(1);
    let image = frame.image(RGBA);
    frame.graph.graphics("show").uses(Use::color(image));
    rig.read(&mut frame, image, 4);
    let results = rig.run(&frame, |pass| {
        let paint = Paint::default().descriptor(pass)?;
        pass.bind(&show);
        pass.push_descriptors(&[paint, depth]).map(|()| pass.draw(0..3, 0..1))
    });
    assert_eq!(results[0][0], 51);
}

#[test]
fn a_buffer_is_rewritten_each_frame_while_others_are_in_flight() {
    let mut rig = Rig::new();
    let buffer = rig.executor.resources.create_buffer("buffer", 7).unwrap();
    let (frame, readback) = reading_buffer(&mut rig, buffer, 8);
    for value in 1..=9 {
        rig.executor.resources.write_buffer(buffer, 1, &[value; 4]).unwrap();
        rig.executor.resources.write_buffer(buffer, 3, &[value + 100; 3]).unwrap();
        assert_eq!(rig.submit(&frame, nothing), Ok(value.into()));
        // Beginning a frame waits for the one that is two before it.
        let old = value.saturating_sub(2);
        let expected = [0, old, old, old + 100, old + 100, old + 100, 0, 0];
        assert_eq!(rig.executor.resources.read(readback), (old > 0).then_some((old.into(), &expected[..])));
    }
    assert_fails(rig.executor.resources.write_buffer(buffer, u64::MAX, &[0; 2]), "do not fit");
}

#[test]
fn uploads_survive_each_way_for_a_frame_to_fail_and_then_happen_once() {
    let mut rig = Rig::new();
    let count = rig.compute("count", STORAGE);
    let buffer = rig.executor.resources.create_buffer("buffer", 4).unwrap();
    let mut frame = Frame::new(1);
    let import = frame.import(Resource::buffer(4), State::UNDEFINED, State::UNDEFINED, buffer);
    frame.graph.compute("count").uses(Use::new(import, Usage::StorageWrite));
    let readback = rig.read(&mut frame, import, 4);
    let record = |pass: &mut PassContext| {
        pass.bind(&count);
        Paint { rounds: 1, ..Paint::default() }.push(pass, &[0])?;
        pass.dispatch([1; 3])
    };
    for failure in 1..=4u32 {
        rig.executor.resources.write_buffer(buffer, 0, &(100 * failure).to_ne_bytes()).unwrap();
        let before = rig.executor.resources.read(readback).map(|(frame, _)| frame);
        let compiled = rig.compiler.compile(&frame.graph, &mut rig.executor).unwrap();
        let commands = rig.gpu.begin().unwrap();
        let begun =
            unsafe { rig.executor.begin(&frame.graph, compiled, if failure == 1 { &[] } else { &frame.binds }) };
        let mut recorded = |callback: &dyn Fn(&mut PassContext) -> Result<()>| unsafe {
            rig.executor.record(commands, &frame.graph, compiled, copying(callback))
        };
        match failure {
            1 => assert_fails(begun, "nothing is bound"),
            2 => rig.executor.abandon(),
            3 => assert_eq!(recorded(&|_| Err(Error::OutOfMemory)), Err(Error::OutOfMemory)),
            _ => assert_eq!(recorded(&record), Ok(Progress::Finished)),
        }
        rig.gpu.begin().unwrap();
        assert_eq!(rig.executor.resources.read(readback).map(|(frame, _)| frame), before);
        for runs in 1..=2 {
            assert_eq!(words(&rig.run(&frame, record)[0]), [100 * failure + runs]);
        }
    }
}

#[test]
fn destruction_waits_for_the_frame_and_handles_go_stale() {
    let mut rig = Rig::new();
    let buffer = rig.executor.resources.create_buffer("buffer", 1 << 20).unwrap();
    let (frame, _) = reading_buffer(&mut rig, buffer, 4);
    rig.submit(&frame, nothing).unwrap();
    let held = rig.device.footprint();
    rig.executor.resources.destroy_buffer(buffer);
    assert_eq!(rig.device.footprint(), held);
    rig.wait();
    assert_eq!(rig.device.footprint(), Footprint { objects: held.objects - 1, bytes: held.bytes - (1 << 20) });

    let successor = rig.executor.resources.create_buffer("buffer", 4).unwrap();
    rig.executor.resources.destroy_buffer(buffer);
    assert_fails(rig.executor.resources.buffer(buffer), "has been destroyed");
    assert_eq!(rig.executor.resources.buffer(successor).map(|range| range.bytes), Ok(4));
}

#[test]
fn the_ring_keeps_what_is_written_before_and_during_a_frame_however_much() {
    let mut rig = Rig::new();
    let mut frame = Frame::new(1);
    let buffer = frame.graph.resource("buffer", Resource::buffer(12));
    frame.graph.transfer("gather").uses(Use::new(buffer, Usage::TransferWrite).overwrite());
    rig.read(&mut frame, buffer, 12);
    for round in 0..4 {
        let early = rig.executor.resources.write(&[round; 4]).unwrap();
        let results = rig.run(&frame, |pass| {
            let large = pass.resources.write(&vec![round + 10; 1 << 20])?.skip((1 << 20) - 4);
            let sources = [early, large, pass.resources.write(&[round + 20; 4])?];
            let (to, (device, commands)) = (pass.buffer(0)?.buffer, pass.raw());
            for (dst_offset, from) in (0..).step_by(4).zip(sources) {
                let region = vk::BufferCopy { src_offset: from.offset, dst_offset, size: 4 };
                unsafe { device.cmd_copy_buffer(commands, from.buffer, to, &[region]) };
            }
            Ok(())
        });
        assert_eq!(reds(&results[0]), [round, round + 10, round + 20]);
    }
}

#[test]
fn impossible_images_and_buffers_are_refused() {
    let mut rig = Rig::new();
    let good = ImageDesc::fixed(RGBA, [4, 4]).resolve([1, 1]);
    let cases = [
        (ImageInfo { size: [0, 4, 1], ..good }, "empty or misshapen"),
        (ImageInfo { kind: ImageKind::Cube, ..good }, "empty or misshapen"),
        (ImageInfo { mips: 4, ..good }, "1 to 3 mips"),
        (ImageInfo { size: [u32::MAX, u32::MAX, 1], ..good }, "past this device's limit"),
        (ImageInfo { format: Format::Depth16Unorm, ..good }, "cannot use depth16unorm as STORAGE"),
    ];
    for (info, message) in cases {
        assert_fails(rig.executor.resources.create_image("image", info, vk::ImageUsageFlags::STORAGE), message);
    }
    assert_fails(rig.executor.resources.create_buffer("buffer", 0), "at least one byte");
    assert_fails(rig.executor.resources.create_buffer("buffer", u64::MAX), "past this device's limit");

    let mut frame = Frame::new(60_000);
    let last = chain(&mut frame, 1);
    rig.read(&mut frame, last, 4);
    assert_fails(rig.submit(&frame, nothing), "resource `image` cannot be made");
}

#[test]
fn a_saved_pipeline_cache_loads_unless_any_byte_is_damaged() {
    let rig = Rig::new();
    rig.compute("count", STORAGE);
    let bytes = rig.device.pipeline_cache_bytes().unwrap();
    assert_eq!(rig.device.load_pipeline_cache(&bytes), Ok(true));
    for index in 0..bytes.len().min(64) {
        let mut damaged = bytes.clone();
        damaged[index] ^= 1;
        assert_eq!(
            [&damaged, &bytes[..index]].map(|bytes| rig.device.load_pipeline_cache(bytes)),
            [Ok(false), Ok(false)]
        );
    }
}
