//! The host's own passes in the graph, among the features'.

use framewright::{
    Channels, Renderer,
    ash::vk,
    graph::{Handover, ImageDesc, Resource, Status, Usage, Use},
    schema::{Blend, Channel, Phase},
    vulkan::{ColorTarget, GraphicsDesc, PassContext, Pipeline, PipelineLayout, Progress, Result},
};

use crate::{engine::*, project::*};

const SIZE: [u32; 2] = [4, 2];

/// Pipelines that the host makes for itself. The project's shaders are only a source of SPIR-V.
fn pipelines(engine: &Engine, renderer: &mut Renderer) -> [Pipeline; 2] {
    let assets = &mut renderer.runtime.assets;
    assets.project.insert("ten.shader/shader.wgsl", "fn fragment(in: ScreenData) -> vec4f { return vec4f(10.0); }");
    let [ten, store] = ["ten", "store"].map(|name| assets.load_shader(name).unwrap());
    let [ten, store] = [ten, store].map(|id| assets.shader(id).compiled.as_ref().unwrap().program());
    let desc = GraphicsDesc {
        vertex: ten.vertex.as_ref().unwrap(),
        fragment: ten.fragment.as_deref(),
        colors: &[ColorTarget::new(COLOR, Blend::Additive)],
        ..Default::default()
    };
    let bindings = &[(vk::DescriptorType::STORAGE_IMAGE, vk::ShaderStageFlags::COMPUTE)];
    let layout = PipelineLayout { bindings, push_constants: None };
    let device = engine.lent();
    unsafe {
        [device.graphics_pipeline(&desc), device.compute_pipeline("store", store.compute.as_ref().unwrap(), layout)]
    }
    .map(Result::unwrap)
}

/// Each kind of pass has its number as its tag.
fn record([ten, store]: &[Pipeline; 2], pass: &mut PassContext) -> Result<()> {
    match pass.tag {
        1 => {
            let image = pass.descriptor(0)?;
            pass.bind(store);
            pass.push_descriptors(&[image])?;
            pass.dispatch([SIZE[0], SIZE[1], 1])
        }
        2 => pass.copy(0, 1),
        _ => {
            pass.bind(ten);
            pass.draw(0..3, 0..1);
            Ok(())
        }
    }
}

#[test]
fn native_passes_of_each_kind_mix_with_features() {
    let mut engine = Engine::new();
    let mut renderer = renderer(&engine, "show('afterOpaque', '@scene.shaded', '@scene.shaded', 'additive')");
    let pipelines = pipelines(&engine, &mut renderer);
    let larger = engine.plate(COLOR, [5, 2], &[-1.0; 4]);
    let (whole, _) = simple_host(&mut engine, &mut renderer, SIZE);

    for (shaded, stops) in [(&whole, None), (&whole, Some(Phase::AfterLighting)), (&larger, None)] {
        shaded.give(&mut renderer.scene.cameras[0], Channel::Shaded, [0, 0]);
        renderer.channels = Channels::stopping_at(stops).with(Channel::Shaded, shaded.source());
        let mut frame = renderer.begin_frame(engine.open(), &[]).unwrap();
        let channel = frame.channel(Channel::Shaded).unwrap();
        let [ramp, spare] =
            ["ramp", "spare"].map(|name| frame.graph().resource(name, Resource::image(ImageDesc::scaled(COLOR, 1.0))));
        frame.graph().compute("ramp").tag(1).uses(Use::new(ramp, Usage::StorageWrite).overwrite());
        let unused = frame.graph().graphics("spare").tag(3).uses(Use::color(spare)).id();
        let copy = frame.graph().transfer("copy").tag(2).uses(Use::new(ramp, Usage::TransferRead));
        copy.uses(Use::new(channel, Usage::TransferWrite).overwrite());
        frame.phase(Phase::AfterOpaque).unwrap();
        frame.graph().graphics("ten").tag(3).uses(Use::color(channel));
        frame.compile().unwrap();

        engine.draw(shaded);
        let native = |pass: &mut PassContext| record(&pipelines, pass);
        match stops {
            Some(stop) => unsafe { renderer.record_phase_with(engine.commands, 0, stop, native) }.unwrap(),
            None => assert_eq!(unsafe { renderer.record(engine.commands, native) }.unwrap(), Progress::Finished),
        }
        let shot = engine.shoot(shaded);
        engine.end(&mut renderer);
        assert_eq!(reds(&shot.pixels()), picture(shaded.size, |x, _| if x < 4 { 2.0 * x as f32 + 10.0 } else { -1.0 }));
        assert_eq!(renderer.compiled().unwrap().1.status(unused, 0), Status::Unused);
        assert!(renderer.dump().to_json().contains("\"ramp\""));
    }
    assert_clean(&renderer);
}

#[test]
fn a_host_records_its_own_work_at_its_own_cuts() {
    let mut engine = Engine::new();
    let mut renderer = renderer(
        &engine,
        "add('afterOpaque', '@scene.shaded', { 1, 0, 0, 0 }) add('afterLighting', '@scene.shaded', { 2, 0, 0, 0 })",
    );
    let (shaded, _) = simple_host(&mut engine, &mut renderer, SIZE);
    let begin = |engine: &mut Engine, renderer: &mut Renderer, stops: Option<Phase>| {
        renderer.channels = Channels::stopping_at(stops).with(Channel::Shaded, shaded.source());
        let mut frame = renderer.begin_frame(engine.open(), &[]).unwrap();
        let resource = frame.channel(Channel::Shaded).unwrap();
        frame.phase(Phase::AfterOpaque).unwrap();
        let cut = frame.graph().cut("screenshot", &[Handover { resource, give: Some(READ), take: READ }]).id();
        frame.compile().unwrap();
        engine.draw(&shaded);
        cut
    };
    let pass = begin(&mut engine, &mut renderer, None);
    let shots = [Progress::Cut { pass, camera: Some(0) }, Progress::Finished].map(|expected| {
        assert_eq!(unsafe { renderer.record(engine.commands, |_| Ok(())) }.unwrap(), expected);
        engine.shoot(&shaded)
    });
    engine.end(&mut renderer);
    assert_eq!(shots.map(|shot| reds(&shot.pixels())), [[1.0; 8], [3.0; 8]]);

    begin(&mut engine, &mut renderer, Some(Phase::AfterLighting));
    assert_fails(unsafe { renderer.record_phase(engine.commands, 0, Phase::AfterLighting) }, "cuts of the host's own");
}
