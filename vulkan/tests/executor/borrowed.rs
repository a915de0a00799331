//! Opening a device, and borrowing a host's.

use framewright_schema::{Blend, Filter, Polygon, Wrap};
use framewright_vulkan::*;

use crate::{
    mock::{self, Mock},
    rig::*,
    workloads::*,
};

#[test]
fn nothing_touches_a_queue_or_waits_on_a_borrowed_device() {
    let mut rig = Rig::mocked(Mock::default());
    let mut everything = Everything::default();
    for _ in 0..3 {
        everything.submit(&mut rig).unwrap();
        everything.check(&mut rig);
    }
    let raw = rig.device.raw().clone();
    assert_eq!(unsafe { raw.device_wait_idle() }, Err(vk::Result::ERROR_UNKNOWN));
    drop((everything, rig));
    assert_eq!(mock::count(["forbidden"]), [1], "only this test's own call");
}

#[test]
fn what_a_borrowed_device_lacks_is_named() {
    let rig = Rig::new();
    let borrow = |change: fn(&mut HostDevice)| {
        let mut host = mock::lend(&rig.device, Mock::default());
        change(&mut host);
        unsafe { Device::borrow(host) }
    };
    let lacking = borrow(|host| host.features -= Features::DYNAMIC_RENDERING | Features::SYNCHRONIZATION_2);
    assert_fails(lacking, "needs dynamicRendering, synchronization2 enabled");
    assert_fails(borrow(|host| host.api_version = vk::API_VERSION_1_1), "Vulkan 1.2 (it has 1.1)");
    assert_fails(borrow(|host| host.queue_family = 99), "queue family 99");
}

#[test]
fn optional_features_are_never_assumed() {
    let mut rig = Rig::mocked(Mock { without: Features::MINIMUM.complement(), ..Mock::default() });
    let desc = GraphicsDesc { vertex: &spirv("screen"), polygon: Polygon::Line, ..Default::default() };
    assert_fails(unsafe { rig.device.graphics_pipeline(&desc) }, "fillModeNonSolid");
    rig.executor
        .resources
        .sampler(SamplerDesc { anisotropy: 16, ..SamplerDesc::new(Filter::Linear, Wrap::Repeat) })
        .unwrap();
    Everything::default().submit(&mut rig).unwrap();
    rig.wait();
    assert!(rig.executor.measurements().unwrap().unwrap().passes.iter().all(|pass| pass.samples.is_none()));
    let integers =
        GraphicsDesc { colors: &[ColorTarget::new(framewright_schema::Format::R32Uint, Blend::Alpha)], ..desc };
    assert_fails(unsafe { rig.device.graphics_pipeline(&integers) }, "blends r32uint");
}

#[test]
fn enabled_features_are_read_from_any_structure_that_holds_them() {
    let all = Features::all() - Features::DEBUG_UTILS;
    for version in [MIN_API_VERSION, API_VERSION] {
        let (mut v10, mut v12, mut v13) = Default::default();
        all.enable(&mut v10, &mut v12, &mut v13);
        let names: Vec<_> = all.extensions_for(version).iter().map(|name| name.as_ptr()).collect();
        let info = vk::DeviceCreateInfo::default().enabled_extension_names(&names).enabled_features(&v10);
        let info = if version == API_VERSION { info.push_next(&mut v13) } else { info }.push_next(&mut v12);
        let mut of_extensions = ExtensionFeatures::new(all, version);
        assert_eq!(unsafe { Features::enabled_by(&of_extensions.add_to(info)) }, all);
    }

    let mut core =
        vk::PhysicalDeviceFeatures2::default().features(vk::PhysicalDeviceFeatures::default().independent_blend(true));
    let mut rendering = vk::PhysicalDeviceDynamicRenderingFeatures::default().dynamic_rendering(true);
    let mut off = vk::PhysicalDeviceSynchronization2Features::default();
    let info = vk::DeviceCreateInfo::default().push_next(&mut core).push_next(&mut rendering).push_next(&mut off);
    assert_eq!(unsafe { Features::enabled_by(&info) }, Features::INDEPENDENT_BLEND | Features::DYNAMIC_RENDERING);
}

#[test]
fn a_device_is_picked_by_name_and_a_miss_lists_those_there_are() {
    let named = |name: &str| Gpu::new(&GpuOptions { name: Some(name.into()), ..Default::default() });
    let name = Gpu::new(&GpuOptions::default()).unwrap().device().name();
    assert_eq!(named(&name[1..].to_uppercase()).unwrap().device().name(), name);
    let message = named("no such card").err().unwrap().to_string();
    assert!(message.contains(&name) && message.contains("mesa-vulkan-drivers"), "{message}");
    assert_fails(
        Gpu::new(&GpuOptions { device_extensions: vec![c"VK_NONE_such"], ..Default::default() }),
        "lacks VK_NONE_such",
    );
}
