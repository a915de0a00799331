//! A host's own images and buffers, and its own work at cuts.

use framewright_schema::Blend;
use framewright_vulkan::{graph::*, *};

use crate::{
    mock::{self, Mock},
    rig::*,
    workloads::*,
};

const DESC: ImageDesc = ImageDesc::fixed(RGBA, [2, 2]);
const DRAWN: State = State::resting(Layout::COLOR_ATTACHMENT);

/// An image and a buffer that the host made for itself.
struct Hosted {
    device: Device,
    image: HostImage,
    buffer: HostBuffer,
    memory: vk::DeviceMemory,
}

impl Hosted {
    fn new(rig: &Rig) -> Self {
        let (device, usage) = (rig.gpu.device().clone(), rig.device.format(RGBA).target_usage());
        let buffer_usage = vk::BufferUsageFlags::TRANSFER_SRC | vk::BufferUsageFlags::TRANSFER_DST;
        unsafe {
            let raw = device.raw();
            let image = raw.create_image(&convert::image(&DESC.resolve([1, 1]), usage), None).unwrap();
            let buffer =
                raw.create_buffer(&vk::BufferCreateInfo::default().size(64).usage(buffer_usage), None).unwrap();
            let types = raw.get_image_memory_requirements(image).memory_type_bits
                & raw.get_buffer_memory_requirements(buffer).memory_type_bits;
            let info =
                vk::MemoryAllocateInfo::default().allocation_size(1 << 18).memory_type_index(types.trailing_zeros());
            let memory = raw.allocate_memory(&info, None).unwrap();
            raw.bind_image_memory(image, memory, 0).unwrap();
            raw.bind_buffer_memory(buffer, memory, 1 << 17).unwrap();
            Self {
                image: HostImage::new(image, usage),
                buffer: HostBuffer { buffer, offset: 32, usage: buffer_usage },
                memory,
                device,
            }
        }
    }
}

impl Drop for Hosted {
    fn drop(&mut self) {
        unsafe {
            self.device.raw().destroy_image(self.image.image, None);
            self.device.raw().destroy_buffer(self.buffer.buffer, None);
            self.device.raw().free_memory(self.memory, None);
        }
    }
}

fn draw_into(rig: &mut Rig, fill: &Pipeline, image: HostImage, grey: u8) -> Result<Vec<u8>> {
    let mut frame = Frame::new(2);
    let target = frame.import(Resource::image(DESC), State::UNDEFINED, DRAWN, image);
    frame.graph.graphics("fill").uses(Use::color(target));
    rig.read(&mut frame, target, 16);
    rig.submit(&frame, |pass| Paint::grey(grey).draw(pass, fill, &[]))?;
    Ok(reds(&rig.results(&frame)[0]))
}

#[test]
fn the_host_works_at_a_cut_and_recording_goes_on_in_another_command_buffer() {
    let mut rig = Rig::new();
    let (hosted, add) = (Hosted::new(&rig), rig.pipeline("add", SAMPLED, Blend::Replace, None));
    let mut frame = Frame::new(2);
    let before = chain(&mut frame, 3);
    let image = frame.import(Resource::image(DESC), State::UNDEFINED, DRAWN, hosted.image);
    let buffer = frame.import(Resource::buffer(16), State::UNDEFINED, State::UNDEFINED, hosted.buffer);
    let written = convert::state(
        vk::PipelineStageFlags2::ALL_TRANSFER,
        vk::AccessFlags2::TRANSFER_WRITE,
        vk::ImageLayout::TRANSFER_DST_OPTIMAL,
    );
    let cut = frame.graph.cut("host", &[Handover { resource: image, give: Some(written), take: written }]).id();
    let after = frame.image(RGBA);
    frame.graph.graphics("add").uses(Use::color(after).overwrite()).uses(Use::sampled(image));
    frame.copy(Use::new(after, Usage::TransferRead), Use::new(buffer, Usage::TransferWrite));
    rig.read(&mut frame, before, 16);
    let readback = rig.read(&mut frame, buffer, 16);

    rig.executor.queries.time = true;
    let compiled = rig.compiler.compile(&frame.graph, &mut rig.executor).unwrap();
    let mut record = copying(|pass| Paint::grey(1).draw(pass, &add, &[1]));
    let commands = rig.gpu.begin().unwrap();
    unsafe { rig.executor.begin(&frame.graph, compiled, &frame.binds) }.unwrap();
    let progress = unsafe { rig.executor.record(commands, &frame.graph, compiled, &mut record) };
    assert_eq!(progress, Ok(Progress::Cut { pass: cut, camera: Some(0) }));
    let (grey, all) = (
        vk::ClearColorValue { float32: Paint::grey(50).color },
        convert::subresources(Subresources::FIRST, vk::ImageAspectFlags::COLOR),
    );
    unsafe {
        rig.device.raw().cmd_clear_color_image(
            commands,
            hosted.image.image,
            convert::layout(written.layout),
            &grey,
            &[all],
        )
    };
    rig.gpu.submit().unwrap();
    rig.gpu.wait().unwrap();
    assert_eq!((rig.device.finished_frame(), rig.executor.resources.read(readback)), (0, None));

    let commands = rig.gpu.begin().unwrap();
    assert_eq!(unsafe { rig.executor.record(commands, &frame.graph, compiled, &mut record) }, Ok(Progress::Finished));
    assert_fails(unsafe { rig.executor.record(commands, &frame.graph, compiled, &mut record) }, "no frame is open");
    rig.gpu.submit().unwrap();
    assert_eq!(rig.results(&frame).iter().map(|texels| reds(texels)).collect::<Vec<_>>(), [[3; 4], [51; 4]]);
    assert_eq!(rig.executor.measurements().unwrap().unwrap().passes.len(), 7);
}

#[test]
fn views_are_kept_by_identity_and_never_outlive_a_reused_handle() {
    let mut rig = Rig::mocked(Mock::default());
    let fill = rig.pipeline("fill", &[], Blend::Replace, None);
    // Drivers hand a destroyed image's handle out again.
    for identity in [0, 0, 1, 2] {
        let hosted = Hosted::new(&rig);
        for grey in 1..=3 {
            assert_eq!(draw_into(&mut rig, &fill, HostImage { identity, ..hosted.image }, grey), Ok(vec![grey; 4]));
        }
        assert_eq!(mock::count(["vkCreateImageView"]), [if identity == 0 { 3 } else { 1 }]);
    }

    let hosted = Hosted::new(&rig);
    let info = vk::ImageViewCreateInfo::default()
        .image(hosted.image.image)
        .view_type(vk::ImageViewType::TYPE_2D)
        .format(convert::format(RGBA))
        .subresource_range(convert::subresources(Subresources::FIRST, vk::ImageAspectFlags::COLOR));
    let view = unsafe { hosted.device.raw().create_image_view(&info, None) }.unwrap();
    assert_eq!(draw_into(&mut rig, &fill, HostImage { view, ..hosted.image }, 9), Ok(vec![9; 4]));
    assert_eq!(mock::count(["vkCreateImageView"]), [0]);
    unsafe { hosted.device.raw().destroy_image_view(view, None) };
}

#[test]
fn an_import_that_cannot_serve_is_refused_by_name() {
    let mut rig = Rig::new();
    let hosted = Hosted::new(&rig);
    let resources = &mut rig.executor.resources;
    let mut owned =
        |desc: ImageDesc| resources.create_image("owned", desc.resolve([1, 1]), Default::default()).unwrap();
    let (larger, only_sampled, gone) = (owned(ImageDesc::fixed(RGBA, [3, 2])), owned(DESC), owned(DESC));
    let drawable = resources.create_image("owned", DESC.resolve([1, 1]), hosted.image.usage).unwrap();
    resources.destroy_image(gone);
    let cases: [(Target, &str); 8] = [
        (
            HostImage { samples: vk::SampleCountFlags::TYPE_4, ..hosted.image }.into(),
            "import `import`: its image has 4 samples, but it is declared with 1",
        ),
        (HostImage { usage: vk::ImageUsageFlags::SAMPLED, ..hosted.image }.into(), "usage COLOR_ATTACHMENT"),
        (HostImage { image: vk::Image::null(), ..hosted.image }.into(), "its image is null"),
        (hosted.buffer.into(), "it is an image, but bound to a buffer"),
        (larger.into(), "but bound to ImageInfo"),
        (only_sampled.into(), "usage COLOR_ATTACHMENT"),
        (drawable.into(), "`resting` state"),
        (gone.into(), "has been destroyed"),
    ];
    for (target, message) in cases {
        let mut frame = Frame::new(2);
        let image = frame.import(Resource::image(DESC), State::UNDEFINED, DRAWN, target);
        frame.graph.graphics("draw").uses(Use::color(image));
        assert_fails(rig.submit(&frame, nothing), message);
        frame.binds.clear();
        assert_fails(rig.submit(&frame, nothing), "nothing is bound to it");
    }
    assert_eq!(rig.device.unfinished_frames(), 0);
}

#[test]
fn a_plan_from_other_sizes_is_refused() {
    let mut rig = Rig::new();
    let frame = Frame::new(2);
    let compiled = rig.compiler.compile(&frame.graph, &mut Estimates).unwrap();
    assert_fails(unsafe { rig.executor.begin(&frame.graph, compiled, &[]) }, "compiled with this executor");
}

#[test]
fn one_plan_follows_an_import_to_another_image_and_notices_its_destruction() {
    let mut rig = Rig::new();
    let add = rig.pipeline("add", SAMPLED, Blend::Replace, None);
    let desc = ImageDesc::fixed(RGBA, [1, 1]);
    let [dark, light] = [10, 200].map(|level| {
        let image = rig.executor.resources.create_image("source", desc.resolve([1, 1]), Default::default()).unwrap();
        rig.executor.resources.upload_image(image, &[level; 4]).map(|()| image).unwrap()
    });
    let mut frame = Frame::new(1);
    let (source, target) = (frame.owned(desc, dark), frame.image(RGBA));
    frame.graph.graphics("add").uses(Use::color(target).overwrite()).uses(Use::sampled(source));
    rig.read(&mut frame, target, 4);
    let draw = |pass: &mut PassContext| Paint::grey(1).draw(pass, &add, &[1]);
    for (image, level) in [(dark, 11), (dark, 11), (light, 201), (light, 201), (dark, 11)] {
        frame.binds[0] = Bind::new(source, image);
        assert_eq!(reds(&rig.run(&frame, draw)[0]), [level]);
    }
    rig.executor.resources.destroy_image(dark);
    assert_fails(rig.submit(&frame, draw), "has been destroyed");
    frame.binds.remove(0);
    assert_fails(rig.submit(&frame, draw), "nothing is bound");
}
