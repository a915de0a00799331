//! Formats that WGSL has no name for.

use framewright_schema::{Format, SampleType};

use super::*;
use crate::workloads::SAMPLED;

fn other(format: vk::Format) -> Format {
    Format::from_any_vk(format.as_raw()).unwrap()
}

/// Each format that ash has a name for.
fn all_formats() -> impl Iterator<Item = (Format, String)> {
    let values = (1..300)
        .chain((0..700).flat_map(|extension| (0..40).map(move |index| 1_000_000_000 + extension * 1000 + index)));
    let named = values.map(|value| (value, format!("{:?}", vk::Format::from_raw(value))));
    named
        .filter(|(_, name)| name.parse::<i32>().is_err())
        .map(|(value, name)| (Format::from_any_vk(value).expect(&name), name))
}

#[test]
fn every_format_is_what_its_name_says() {
    assert!(all_formats().count() > 240 && [0, -5, 185, i32::MIN].map(Format::from_any_vk) == [None; 4]);
    for (format, name) in all_formats() {
        let has = |part: &str| name.contains(part);
        let is_depth = has("D16") || has("D24") || has("D32") || name == "S8_UINT";
        let expected =
            [(is_depth, SampleType::Depth), (has("_UINT"), SampleType::Uint), (has("_SINT"), SampleType::Sint)];
        assert_eq!(
            format.sample_type(),
            expected.iter().find(|it| it.0).map_or(SampleType::Float, |it| it.1),
            "{name}"
        );
        assert_eq!((format.has_stencil(), format.block() != [1; 3]), (is_depth && has("S8"), has("_BLOCK")), "{name}");
        assert!(format.is_video() || !(has("PLANE") || has("_422")), "{name}");
        if let Some(sides) = name.strip_prefix("ASTC_") {
            assert!(sides.starts_with(&format!("{}X{}_", format.block()[0], format.block()[1])), "{name}");
        } else if !(has("_BLOCK") || is_depth || format.is_video()) {
            let numbers =
                name.split('_').next().unwrap().split(char::is_alphabetic).filter_map(|bits| bits.parse::<u32>().ok());
            assert_eq!(format.texel_bytes() * 8, numbers.sum::<u32>(), "{name}");
        }
    }
}

#[test]
fn every_format_that_the_device_copies_keeps_its_bytes() {
    let mut rig = Rig::new();
    let device = rig.device.clone();
    let is_core = |format: &Format| format.vk() < 1000 && format.index().is_none() && !format.is_depth();
    let copied = |format: &Format| device.format(*format).transfer && device.format(*format).sampled;
    let formats: Vec<_> = all_formats().map(|(format, _)| format).filter(is_core).filter(copied).collect();
    assert!(formats.contains(&other(vk::Format::BC7_UNORM_BLOCK)));
    for format in formats {
        let desc = ImageDesc { mips: 2, ..ImageDesc::fixed(format, [12, 12]) };
        let info = desc.resolve([1, 1]);
        let texels: Vec<u8> = (0..info.texel_bytes()).map(|byte| byte as u8 % 61).collect();
        let resources = &mut rig.executor.resources;
        let [blank, filled] = [(); 2].map(|()| resources.create_image("texture", info, Default::default()).unwrap());
        resources.upload_image(filled, &texels).unwrap();

        let mut frame = Frame::new(1);
        let (blank, filled) = (frame.owned(desc, blank), frame.owned(desc, filled));
        let transient = frame.graph.resource("transient", Resource::image(desc));
        frame.copy(Use::new(filled, Usage::TransferRead), Use::new(transient, Usage::TransferWrite));
        [blank, transient].into_iter().for_each(|image| _ = rig.read(&mut frame, image, info.texel_bytes()));
        assert_drawn(rig.run(&frame, nothing), &[vec![0; texels.len()], texels]);
    }
}

#[test]
fn a_compressed_transient_is_filled_from_a_buffer_and_sampled() {
    let mut rig = Rig::new();
    let add = rig.pipeline("add", SAMPLED, Blend::Replace, None);
    let mut frame = Frame::new(4);
    // One BC1 block, whose texels all pick its first colour: red.
    let block = frame.graph.resource("block", Resource::buffer(8));
    let texture =
        frame.graph.resource("bc1", Resource::image(ImageDesc::fixed(other(vk::Format::BC1_RGB_UNORM_BLOCK), [4, 4])));
    let image = frame.image(RGBA);
    frame.graph.transfer("encode").uses(Use::new(block, Usage::TransferWrite).overwrite());
    frame.copy(Use::new(block, Usage::TransferRead), Use::new(texture, Usage::TransferWrite));
    frame.graph.graphics("show").uses(Use::color(image).overwrite()).uses(Use::sampled(texture)).tag(1);
    rig.read(&mut frame, image, 64);
    let results = in_every_mode(&mut rig, &frame, |pass| {
        if pass.tag == 1 {
            return Paint::default().draw(pass, &add, &[1]);
        }
        let (range, (device, commands)) = (pass.buffer(0)?, pass.raw());
        unsafe { device.cmd_update_buffer(commands, range.buffer, range.offset, &[0, 0xf8, 0, 0, 0, 0, 0, 0]) };
        Ok(())
    });
    assert_drawn(results.unwrap().concat(), &[255, 0, 0, 255].repeat(16));
}

#[test]
fn a_64_bit_image_and_a_bare_stencil_are_cleared_and_read_or_refused_by_name() {
    let mut rig = native_rig(Features::empty());
    for (format, usage, bytes) in
        [(vk::Format::R64_UINT, Usage::StorageWrite, 8), (vk::Format::S8_UINT, Usage::DepthWrite, 1)]
    {
        let mut frame = Frame::new(1);
        let clear = if bytes == 8 { ClearValue::default() } else { ClearValue::depth(0.0, 9) };
        let image =
            frame.graph.resource("image", Resource::image(ImageDesc::scaled(other(format), 1.0)).cleared_to(clear));
        frame.graph.graphics("use").uses(Use::new(image, usage));
        rig.read(&mut frame, image, bytes);
        let support = rig.device.format(other(format));
        if support.transfer && (support.storage || support.attachment && usage == Usage::DepthWrite) {
            assert_drawn(
                in_every_mode(&mut rig, &frame, nothing).unwrap().concat(),
                &vec![clear.0[1] as u8; bytes as usize],
            );
        } else {
            assert!(!promised(&rig.device).contains(Features::IMAGE_INT64_ATOMICS));
            assert_fails(rig.submit(&frame, nothing), &format!("cannot use {format:?}"));
        }
    }
}
