//! Each call that can fail on a renderer's own device does, in turn, from opening the device to closing it.

use std::collections::BTreeSet;

use framewright::{
    Camera, Clock, Error, GpuOptions, Renderer,
    ash::vk,
    feature::{FeatureRef, Runtime},
    glam::Mat4,
    project::Project,
    schema::{Channel, Limits},
    vulkan::{self, Footprint, Gpu},
};

use crate::{
    chaos::assert_no_errors,
    failing_driver::{driver, loader},
};

const FRAMES: u64 = 3;

/// Each frame adds a texture's texel to a history, and one to a count that a compute pass keeps.
const FEATURE: &str = "local step
    return {
        setup = function() step = renderer.texture.create { size = { 1, 1 }, pixels = { 1, 0, 0, 0 } } end,
        render = function(ctx)
            local sum = ctx.target { name = 'sum', history = true }
            local tally = ctx.buffer { name = 'tally', size = 4, persistent = true }
            ctx.enqueue { kind = 'compute', shader = 'count', phase = 'beforeScene', dispatch = { 1 }, outputs = { tally = tally } }
            for _, target in { sum, '@scene.shaded' } do
                ctx.enqueue { kind = 'fragment', shader = 'add', phase = 'afterOpaque', outputs = { target },
                    inputs = { before = { target = sum, previous = true }, added = step, tally = tally } }
            end
        end,
    }";

fn runtime() -> Runtime {
    let mut project = Project::in_memory();
    project.insert("Sum.renderFeature/init.luau", FEATURE);
    project.insert("count.computeShader/shader.wgsl", "@compute @workgroup_size(1) fn main() { tally[0] += 1u; }");
    project.insert("count.computeShader/properties.yaml", "tally: { type: buffer, element: u32, access: read_write }");
    project.insert(
        "add.shader/shader.wgsl",
        "fn fragment(in: ScreenData) -> vec4f {
            let sum = textureLoad(before, vec2i(0), 0).r + textureSample(added, added_sampler, in.uv).r;
            return vec4f(sum, f32(tally[0]), 0, 0);
        }",
    );
    let slots = "before: { type: texture }\nadded: { type: texture }\ntally: { type: buffer, element: u32 }";
    project.insert("add.shader/properties.yaml", slots);
    // Hooks get longer than usual, since tests share the machine.
    let mut runtime =
        Runtime::new(project, Limits { hook_time: std::time::Duration::from_secs(60), ..Limits::default() });
    runtime.create_feature(&FeatureRef::Name("Sum".into()), &[]).unwrap();
    runtime
}

/// Draws every frame. Whatever fails is given to `recover`, and then tried again unless that fails too.
fn draw(renderer: &mut Renderer, recover: impl Fn(Error) -> Result<(), Error>) -> Result<[f32; 4], Error> {
    renderer.scene.cameras = vec![Camera::new("main", [2, 2], Mat4::IDENTITY, Mat4::IDENTITY)];
    renderer.options.time_passes = true;
    let mut tickets = Vec::new();
    for index in 0..FRAMES {
        let mut attempt = || {
            let mut frame = renderer.begin_frame(Clock::at_60_hz(index), &[])?;
            tickets.push(frame.read_back(0, Channel::Shaded)?);
            frame.compile()?;
            renderer.submit()
        };
        attempt().or_else(|error| recover(error).and_then(|()| attempt()))?;
    }
    renderer.wait().or_else(|error| recover(error).and_then(|()| renderer.wait()))?;
    Ok(renderer.take_pixels(*tickets.last().unwrap()).unwrap().rgba[0])
}

/// Gives the names of the calls that failed.
fn fail_each_call(
    result: vk::Result,
    expected: vulkan::Error,
    check: impl Fn(&mut Renderer) + Sync,
) -> BTreeSet<&'static str> {
    crate::turn::wait_for_the_layer();
    // Pipelines are made in parallel, and the calls must come in the same order each time.
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let (options, mut failed) = (GpuOptions { validate: true, ..GpuOptions::default() }, BTreeSet::new());
    for successes in 0.. {
        match Gpu::with_loader(loader(successes, result), &options.for_device()) {
            Err(error) => assert_eq!(error, expected),
            Ok(gpu) => {
                let (device, messages) = (gpu.device().clone(), gpu.messages().clone());
                let mut renderer = Renderer::owning(runtime(), gpu, &options).unwrap();
                one_thread.install(|| check(&mut renderer));
                renderer.shut_down();
                assert_no_errors(&renderer);
                drop(renderer);
                assert_eq!(device.footprint(), Footprint::default(), "{:?}", driver().failed);
                // The layer lists what has leaked when the device is destroyed.
                drop(device);
                assert_eq!(messages.take(), [""; 0], "{:?}", driver().failed);
            }
        }
        let Some(call) = driver().failed else { break };
        failed.insert(call);
    }
    failed
}

#[test]
fn a_frame_that_runs_out_of_memory_can_be_drawn_again_with_the_same_pixels() {
    let failed = fail_each_call(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY, vulkan::Error::OutOfMemory, |renderer| {
        let recover =
            |error| if matches!(error, Error::Device(vulkan::Error::OutOfMemory)) { Ok(()) } else { Err(error) };
        assert_eq!(draw(renderer, recover).unwrap(), [FRAMES as f32, FRAMES as f32, 0.0, 0.0], "{:?}", driver().failed);
    });
    assert_eq!(failed.len(), 28, "{failed:?}");
}

#[test]
fn losing_the_device_at_any_submission_or_wait_is_an_error_and_nothing_leaks() {
    let failed = fail_each_call(vk::Result::ERROR_DEVICE_LOST, vulkan::Error::DeviceLost, |renderer| {
        let outcome = draw(renderer, Err);
        // Queries that are lost after the last wait have no frame left to report it.
        let outcome = if driver().failed.is_some() { outcome.and_then(|_| draw(renderer, Err)) } else { return };
        assert!(matches!(outcome, Err(Error::Device(vulkan::Error::DeviceLost))), "{outcome:?}");
        assert!(matches!(draw(renderer, Err), Err(Error::Device(vulkan::Error::DeviceLost))));
    });
    let expected = ["vkCreateDevice", "vkDeviceWaitIdle", "vkGetQueryPoolResults", "vkQueueSubmit2", "vkWaitForFences"];
    assert_eq!(Vec::from_iter(failed), expected);
}
