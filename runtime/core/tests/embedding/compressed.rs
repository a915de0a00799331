//! BC textures stay compressed on a device that samples them, and look the same on one that does not.

use framewright::{
    Camera, Clock, GpuOptions, Renderer,
    assets::{ImageKind, TextureData},
    feature::Runtime,
    glam::Mat4,
    pass::{Pass, View},
    project::Project,
    schema::{Blend, Channel, Format, Limits, Phase},
    vulkan::{self, Features, Gpu},
};

/// Neither side is a whole number of blocks.
const SIZE: [u32; 2] = [7, 6];
const SHOW: &str = "fn fragment(in: ScreenData) -> vec4f { return textureLoad(source, vec2i(in.position.xy), 1, 1); }";

/// What the second mip of the second layer holds, for each of the sixteen formats.
fn draw(without: Features) -> Vec<Vec<[f32; 4]>> {
    let mut project = Project::in_memory();
    project.insert("show.shader/shader.wgsl", SHOW);
    project.insert("show.shader/properties.yaml", "source: { type: texture_array }");
    crate::turn::wait_for_the_layer();
    let gpu = Gpu::new(&vulkan::GpuOptions { validate: true, without, ..Default::default() }).unwrap();
    let options = GpuOptions { validate: true, ..Default::default() };
    let mut renderer = Renderer::owning(Runtime::new(project, Limits::default()), gpu, &options).unwrap();
    renderer.scene.cameras = vec![Camera::new("main", SIZE, Mat4::IDENTITY, Mat4::IDENTITY)];
    let show = renderer.runtime.assets.load_shader("show").unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    let pictures = (131..=146).map(|format| {
        let format = Format::from_any_vk(format).unwrap();
        let pixels = (0..2 * (12 + 4) * format.texel_bytes()).map(|_| random.u8(..)).collect();
        let data = TextureData { format, size: [14, 12, 2], kind: ImageKind::Array, mips: 2, pixels, sampler: None };
        let assets = &mut renderer.runtime.assets;
        let texture = assets.add_texture("blocks", data).unwrap();
        let pass =
            Pass::fragment(Phase::AfterOpaque, show).input("source", View::from(assets.texture(texture).unwrap()));
        let mut frame =
            renderer.begin_frame(Clock::default(), &[pass.output(Channel::Shaded, Blend::Replace)]).unwrap();
        let ticket = frame.read_back(0, Channel::Shaded).unwrap();
        frame.compile().unwrap();
        renderer.submit().unwrap();
        renderer.wait().unwrap();
        renderer.take_pixels(ticket).unwrap().rgba
    });
    let pictures = pictures.collect();
    assert_eq!(renderer.runtime.assets.diagnostics.all(), []);
    pictures
}

#[test]
fn blocks_that_the_cpu_decodes_are_what_the_device_makes_of_them() {
    let [sampled, decoded] = [Features::empty(), Features::TEXTURE_COMPRESSION_BC].map(draw);
    for ((sampled, decoded), format) in sampled.iter().zip(&decoded).zip(131..) {
        assert!(sampled.iter().any(|pixel| pixel != &sampled[0]), "format {format}");
        for (ours, theirs) in decoded.as_flattened().iter().zip(sampled.as_flattened()) {
            assert!((ours - theirs).abs() <= 0.02 * theirs.abs().max(1.0), "format {format}: {ours} is not {theirs}");
        }
    }
}
