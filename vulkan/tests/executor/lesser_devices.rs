//! Devices with less than a desktop's: Vulkan 1.2, no push descriptors, no 24-bit depth, no optional features.

use framewright_schema::{Blend, Format, Keyword};
use framewright_vulkan::{graph::*, *};

use crate::{
    chips::VANGOGH,
    mock::{self, Mock},
    rig::*,
    workloads::*,
};

/// Draws with depth, which sets all of the dynamic state, and then samples and copies that depth.
fn draw_with_depth(rig: &mut Rig, format: Format) -> (Vec<u8>, u32) {
    let fill = rig.pipeline("fill", &[], Blend::Replace, Some(format));
    let show = rig.pipeline("show_depth", SAMPLED, Blend::Replace, None);
    let mut frame = Frame::new(1);
    let (first, depth, shown) = (frame.image(RGBA), frame.image(format), frame.image(RGBA));
    frame.graph.graphics("fill").uses(Use::color(first)).uses(Use::new(depth, Usage::DepthWrite));
    frame.graph.graphics("show").uses(Use::color(shown).overwrite()).uses(Use::sampled(depth)).tag(1);
    rig.read(&mut frame, shown, 4);
    rig.read(&mut frame, depth, 4);
    let (paint, state) =
        (Paint { depth: 0.25, ..Paint::default() }, DrawState { depth_write: true, ..DrawState::PLAIN });
    let results = rig.run(&frame, |pass| match pass.tag {
        0 => paint.draw_with(pass, &fill, &state, &[]),
        _ => paint.draw(pass, &show, &[1]),
    });
    (reds(&results[0]), words(&results[1])[0])
}

#[test]
fn vulkan_1_2_is_enough_for_an_owned_and_a_borrowed_device() {
    let options = GpuOptions { api_version: MIN_API_VERSION, ..Default::default() };
    for mock in [None, Some(Mock::default())] {
        let mut rig = Rig::with(options.clone(), mock);
        assert_eq!(rig.device.api_version(), MIN_API_VERSION);
        Everything::run(&mut rig);
        assert_eq!(draw_with_depth(&mut rig, Format::Depth32FloatStencil8), (vec![64], 0.25f32.to_bits()));
    }
    let rig = Rig::with(options, None);
    let mut host = mock::lend(&rig.device, Mock::default());
    host.features -= Features::MAINTENANCE_4 | Features::EXTENDED_DYNAMIC_STATE_2;
    assert_fails(unsafe { Device::borrow(host) }, "needs extendedDynamicState2, maintenance4 enabled");
}

/// Only the validation layer judges this test and the next, so they also run on a driver that draws nothing.
#[test]
fn frames_are_valid_on_the_oldest_version_with_the_fewest_features() {
    let without = Features::MINIMUM.complement();
    let mut rig = Rig::with(GpuOptions { api_version: MIN_API_VERSION, without, ..Default::default() }, None);
    Everything::default().submit(&mut rig).unwrap();
    for format in [Format::Depth24Plus, Format::Depth24PlusStencil8] {
        draw_with_depth(&mut rig, format);
    }
    assert_eq!(rig.gpu.messages().take(), [""; 0]);
}

#[test]
fn every_format_is_valid_in_each_use_that_the_device_offers() {
    let mut rig = Rig::new();
    for &format in Format::ALL {
        let (able, mut frame) = (rig.device.format(format), Frame::new(4));
        let image = frame.image(format);
        if able.attachment {
            let usage = if format.is_depth() { Usage::DepthWrite } else { Usage::Color };
            frame.graph.graphics("draw").uses(Use::new(image, usage));
        }
        for (_, usage) in [(able.storage, Usage::StorageWrite), (able.sampled, Usage::Sampled)].iter().filter(|it| it.0)
        {
            frame.graph.compute("describe").uses(Use::new(image, *usage)).keep().tag(1);
        }
        if able.transfer {
            rig.read(&mut frame, image, 256);
        }
        rig.run(&frame, |pass| if pass.tag == 1 { pass.descriptor(0).map(drop) } else { Ok(()) });
        assert_eq!(rig.gpu.messages().take(), [""; 0], "{format}");
    }
}

#[test]
fn without_push_descriptors_sets_come_from_pools_that_are_used_again() {
    let mut rig = Rig::mocked(Mock { without: Features::PUSH_DESCRIPTOR, ..Mock::default() });
    Everything::run(&mut rig);
    let decal = rig.pipeline("decal", &[], Blend::Additive, None);
    // More sets than one pool holds. Only the last few decals add anything.
    let places: Vec<u8> = (0..600).map(|index| (index % 14) as u8).collect();
    let mut frame = Frame::new(16);
    let target = frame.image(RGBA);
    decals(&mut frame, target, &places);
    rig.read(&mut frame, target, 1024);
    mock::count([]);
    for new_pools in [2, 0, 0] {
        let mut drawn = 0;
        let results = rig.run(&frame, |pass| {
            drawn += 1;
            if drawn > 590 { draw_decal(pass, &decal) } else { Paint::default().draw(pass, &decal, &[]) }
        });
        assert_eq!(reds(&results[0]), expected_decals(&places[590..]));
        assert_eq!(mock::count(["vkCreateDescriptorPool", "vkCmdPushDescriptorSet"]), [new_pools, 0]);
    }
}

#[test]
fn depth24plus_is_stored_as_floats_where_there_is_no_24_bit_depth() {
    let mut rig = Rig::mocked(Mock { chip: Some(VANGOGH), ..Mock::default() });
    for (format, stored) in
        [(Format::Depth24Plus, Format::Depth32Float), (Format::Depth24PlusStencil8, Format::Depth32FloatStencil8)]
    {
        assert_eq!(rig.device.stored_format(format), stored);
        assert_eq!(draw_with_depth(&mut rig, format), (vec![64], 0.25f32.to_bits()));
    }
}

#[test]
fn a_feature_is_asked_only_of_the_pipeline_that_uses_it() {
    let mut rig = Rig::with(GpuOptions { without: Features::MINIMUM.complement(), ..Default::default() }, None);
    assert_eq!(draw_with_depth(&mut rig, Format::Depth32Float).0, [64]);

    let device = &rig.device;
    let drawing = |entry| try_pipeline(device, entry, STORAGE, Blend::Replace, None);
    drawing("show_word").unwrap();
    assert_fails(drawing("count_fragments"), "needs fragmentStoresAndAtomics enabled");
    assert_fails(try_pipeline(device, "show_cubes", SAMPLED, Blend::Replace, None), "needs imageCubeArray enabled");
    try_compute(device, "count", STORAGE).unwrap();
    assert_fails(try_compute(device, "share", STORAGE), "needs shaderZeroInitializeWorkgroupMemory enabled");

    let (screen, storing, bindings) = (spirv("screen"), spirv("count_vertices"), bindings(STORAGE));
    let graphics = |vertex, blends: [Blend; 2]| {
        let (layout, colors) =
            (PipelineLayout { bindings: &bindings, push_constants: None }, blends.map(|it| ColorTarget::new(RGBA, it)));
        unsafe { device.graphics_pipeline(&GraphicsDesc { vertex, layout, colors: &colors, ..Default::default() }) }
    };
    graphics(&screen, [Blend::Alpha; 2]).unwrap();
    assert_fails(graphics(&screen, [Blend::Alpha, Blend::Replace]), "needs independentBlend enabled");
    assert_fails(graphics(&storing, [Blend::Alpha; 2]), "needs vertexPipelineStoresAndAtomics enabled");
    let mut demoting = screen.clone();
    demoting.splice(5..5, [2 << 16 | 17, 5379]);
    assert_fails(graphics(&demoting, [Blend::Alpha; 2]), "needs shaderDemoteToHelperInvocation enabled");
}

#[test]
fn a_feature_whose_functions_are_null_is_an_error() {
    let rig = Rig::new();
    for (null, feature, name) in [
        ("vkCmdPushDescriptorSetWithTemplateKHR", Features::PUSH_DESCRIPTOR, "VK_KHR_push_descriptor"),
        ("vkCmdEndDebugUtilsLabelEXT", Features::DEBUG_UTILS, "VK_EXT_debug_utils"),
        ("vkCmdBeginRendering", Features::DYNAMIC_RENDERING, "dynamicRendering"),
        ("vkCmdSetCullMode", Features::EXTENDED_DYNAMIC_STATE, "extendedDynamicState"),
    ] {
        let mut host = mock::lend(&rig.device, Mock { null: Some(null), ..Mock::default() });
        host.features |= feature;
        assert_fails(unsafe { Device::borrow(host) }, &format!("{name} (it was reported, but {null} is null)"));
    }
}
