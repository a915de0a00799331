//! Features on a device with nothing optional enabled, and depth that a device may store in another format.

use framewright::{
    Camera, ChannelSource, Clock, GpuOptions, Renderer,
    feature::{FeatureRef, Runtime},
    glam::{Mat4, Vec3, camera::rh::proj::directx},
    project::Project,
    schema::{Channel, Format, Limits},
    vulkan::{self, Features, Gpu, MIN_API_VERSION},
};

/// Draws a quad halfway into the view, and then tries to count pixels from a fragment shader.
const FEATURE: &str = "return { render = function(ctx)
    ctx.enqueue { kind = 'geometry', shader = 'green', phase = 'afterOpaque', mesh = 'quad' }
    ctx.enqueue { kind = 'fragment', shader = 'count', phase = 'afterOpaque',
        inputs = { tally = ctx.buffer { name = 'tally', size = 4 } },
        outputs = { { target = '@scene.shaded', blend = 'additive' } } }
end }";

/// Gives the one pixel of `@scene.shaded` and of `@scene.depth`, and the messages of the diagnostics.
fn draw(device: vulkan::GpuOptions, depth: Format) -> ([f32; 4], f32, Vec<String>) {
    let mut project = Project::in_memory();
    project.insert("F.renderFeature/init.luau", FEATURE);
    project.insert("green.shader/shader.wgsl", "fn fragment(in: FragmentData) -> vec4f { return vec4f(0, 1, 0, 1); }");
    project.insert(
        "count.shader/shader.wgsl",
        "fn fragment(in: ScreenData) -> vec4f { tally[0] = 1u; return vec4f(1, 0, 0, 0); }",
    );
    project.insert("count.shader/properties.yaml", "tally: { type: buffer, element: u32, access: read_write }");
    let mut runtime = Runtime::new(project, Limits::default());
    runtime.create_feature(&FeatureRef::Name("F".into()), &[]).unwrap();

    crate::turn::wait_for_the_layer();
    let gpu = Gpu::new(&vulkan::GpuOptions { validate: true, ..device }).unwrap();
    let mut renderer = Renderer::owning(runtime, gpu, &GpuOptions { validate: true, ..Default::default() }).unwrap();
    renderer.channels[Channel::Depth] = ChannelSource::Transient(depth);
    let (view, proj) = (Mat4::from_translation(Vec3::NEG_Z), directx::orthographic(-0.4, 0.4, -0.3, 0.4, 0.0, 2.0));
    renderer.scene.cameras = vec![Camera::new("main", [1, 1], view, proj)];
    let mut frame = renderer.begin_frame(Clock::default(), &[]).unwrap();
    let tickets = [Channel::Shaded, Channel::Depth].map(|channel| frame.read_back(0, channel).unwrap());
    frame.compile().unwrap();
    renderer.submit().unwrap();
    renderer.wait().unwrap();
    let [shaded, depth] = tickets.map(|ticket| renderer.take_pixels(ticket).unwrap().rgba[0]);
    renderer.shut_down();
    (shaded, depth[0], renderer.runtime.assets.diagnostics.all().iter().map(ToString::to_string).collect())
}

#[test]
fn only_the_pass_that_needs_a_missing_feature_fails_and_it_names_the_feature() {
    let without = Features::MINIMUM.complement();
    let least = vulkan::GpuOptions { api_version: MIN_API_VERSION, without, ..Default::default() };
    let (shaded, _, messages) = draw(least, Format::Depth32Float);
    assert_eq!(shaded, [0.0, 1.0, 0.0, 1.0]);
    let [message] = &messages[..] else { panic!("{messages:?}") };
    assert!(message.contains("init.luau:3") && message.contains("fragmentStoresAndAtomics"), "{message}");
}

/// lavapipe has 24-bit depth, and SwiftShader stores these as floats.
#[test]
fn depth24plus_reads_back_the_same_however_it_is_stored() {
    for format in [Format::Depth24Plus, Format::Depth24PlusStencil8] {
        let (shaded, depth, messages) = draw(Default::default(), format);
        assert_eq!((shaded, messages), ([1.0, 1.0, 0.0, 1.0], vec![]));
        assert!((depth - 0.5).abs() < 1e-6, "{format} holds {depth}");
    }
}
