//! An engine that keeps its device, its frame and its meshes, and gains decals and outlines. Everything that
//! Framewright asks of it is in this file.
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks, reason = "a Vulkan engine is unsafe throughout")]

mod engine;

use ash::vk;
use engine::{BOXES, Engine, Result, SIZE, Target, VERTEX_BYTES};
use framewright::{
    Camera, ChannelImage, ChannelSource, Channels, Clock, HostIndices, HostMesh, RenderObject, Renderer, VertexStream,
    feature::{FeatureRef, Runtime},
    project::Project,
    schema::{Channel, Format, Limits, Phase, Value, yaml},
    vulkan::{API_VERSION, Device, Features, HostDevice},
};
use glam::{Mat4, Vec2, Vec3, camera::rh};

const DECALS: &str = "
- { shape: ring, color: [0.9, 0.05, 0.02], position: [0, 0, 0], size: 3 }
- { shape: star, color: [0.1, 0.9, 0.2], position: [0, 0.6, 0.6], direction: [0, 0, -1], glow: 1 }
- { shape: disc, position: [0, 0, 40] }";

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args_os().collect();
    let [_, samples, picture] = &arguments[..] else { return Err("expected: SAMPLES_FOLDER PICTURE.png".into()) };

    // Create the device with what Framewright needs, on top of the engine's own features.
    let (entry, instance, physical, queue_family) = engine::open_vulkan(API_VERSION)?;
    let wanted = unsafe { Features::supported(&instance, physical) }?;
    wanted.require(Features::MINIMUM)?;
    let (mut v10, mut v12, mut v13) = Default::default();
    wanted.enable(&mut v10, &mut v12, &mut v13);
    let extensions: Vec<_> = wanted.extensions().iter().map(|name| name.as_ptr()).collect();
    let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(queue_family).queue_priorities(&[1.0])];
    let info = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .enabled_extension_names(&extensions)
        .enabled_features(&v10)
        .push_next(&mut v12)
        .push_next(&mut v13);
    let device = unsafe { instance.create_device(physical, &info, None) }?;
    let engine = Engine::new(&instance, physical, &device, queue_family)?;

    // Lend it. What is declared after `engine` is dropped before it.
    let (features, entry) = (unsafe { Features::enabled_by(&info) }, entry.clone());
    let (api_version, allocator) = (API_VERSION, None);
    let host = HostDevice { entry, instance, physical, device, queue_family, api_version, features, allocator };
    let lent = unsafe { Device::borrow(host) }?;

    let mut runtime = Runtime::new(Project::open(samples)?, Limits::default());
    runtime.assets.diagnostics.set_callback(|diagnostic| eprintln!("{diagnostic}"));
    let decals: Value = yaml::read("DECALS", DECALS, &Limits::default())?;
    runtime.create_feature(&FeatureRef::Name("decals/Decals".into()), &[("decals", decals)])?;
    let outline =
        [("select", ["crate"].into()), ("style", "silhouette".into()), ("width", 4.into()), ("xray", 1.into())];
    runtime.create_feature(&FeatureRef::Name("outline/Outline".into()), &outline)?;
    let mut renderer = Renderer::on_device(runtime, &lent);
    describe_scene(&mut renderer, &engine)?;

    for index in 0..3 {
        renderer.begin_frame(Clock::at_60_hz(index), &[])?.compile()?;
        let commands = engine.begin()?;
        engine.draw_boxes(projection() * view());
        unsafe { renderer.record_phase(commands, 0, Phase::AfterOpaque) }?;
        // An engine draws its sky and its transparent objects here.
        unsafe { renderer.record_phase(commands, 0, Phase::AfterTransparent) }?;
        engine.submit_and_wait()?;
        if let Some(frame) = renderer.frame_number() {
            unsafe { renderer.finish_frame(frame) };
        }
    }
    Ok(image::save_buffer(picture, engine.pixels(), SIZE[0], SIZE[1], image::ColorType::Rgba8)?)
}

fn view() -> Mat4 {
    rh::view::look_at_mat4(Vec3::new(2.5, 2.5, 4.0), Vec3::new(0.0, 0.4, 0.0), Vec3::Y)
}

/// Y is down, and depth is reversed with no far plane.
fn projection() -> Mat4 {
    rh::proj::vulkan::perspective_infinite_reverse(0.7, SIZE[0] as f32 / SIZE[1] as f32, 0.1)
}

fn describe_scene(renderer: &mut Renderer, engine: &Engine) -> Result<()> {
    let mut camera = Camera::new("main", SIZE, view(), Camera::flip_y(projection()));
    camera.jitter = Some(Vec2::ZERO);
    renderer.channels = Channels::stopping_at([Phase::AfterOpaque, Phase::AfterTransparent]);
    for (channel, Target { image, format, usage, .. }) in
        [Channel::Shaded, Channel::Normal, Channel::Depth].into_iter().zip(&engine.targets)
    {
        let format = Format::from_vk(format.as_raw()).ok_or("Framewright lacks one of the engine's formats")?;
        renderer.channels[channel] = ChannelSource::in_layout(format, vk::ImageLayout::ATTACHMENT_OPTIMAL);
        unsafe { camera.images.set(channel, ChannelImage::new(*image, *usage, SIZE)) };
    }
    renderer.scene.cameras.push(camera);

    let (buffer, format) = (engine.cube.buffer, vk::Format::R32G32B32_SFLOAT);
    let stream = |offset| VertexStream { buffer, offset, stride: VERTEX_BYTES, format };
    let indices = HostIndices { buffer, offset: engine.cube.index_offset, index_type: vk::IndexType::UINT16 };
    let cube = HostMesh { normals: Some(stream(12)), indices: Some(indices), ..HostMesh::new(stream(0), 36) };
    let cube = unsafe { renderer.import_mesh(&cube) }?;
    for (entity, one) in (1..).zip(&BOXES) {
        let transform = Mat4::from_translation(one.centre) * Mat4::from_scale(one.size);
        renderer.scene.objects.push(RenderObject { entity, ..RenderObject::new(cube, transform) });
        renderer.scene.entities.insert(one.name.into(), entity);
    }
    Ok(())
}
