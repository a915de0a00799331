//! What only native passes can declare.
//!
//! A test of an optional feature first checks that a device without it says so. It then draws, wherever the device
//! has the feature, and the drivers that are known to have it must.

mod attachments;
mod formats;
mod lasting;
mod rays;
mod stages;

use std::process::Command;

use framewright_schema::Blend;
use framewright_vulkan::{graph::*, *};

use crate::rig::*;

pub fn native_rig(without: Features) -> Rig {
    Rig::with(GpuOptions { with: Features::NATIVE, without, ..Default::default() }, None)
}

fn is_amd() -> bool {
    std::env::var_os("AMDGPU_GPU_ID").is_some()
}

fn is_old_lavapipe(device: &Device) -> bool {
    device.name().contains("llvmpipe") && device.properties().api_version < vk::make_api_version(0, 1, 4, 0)
}

/// What this driver is known to have.
fn promised(device: &Device) -> Features {
    match &*std::env::var("AMDGPU_GPU_ID").unwrap_or_default() {
        "navi21" | "navi31" | "vangogh" => Features::NATIVE,
        _ if is_old_lavapipe(device) => {
            Features::TESSELLATION_SHADER | Features::GEOMETRY_SHADER | Features::DRAW_INDIRECT_COUNT
        }
        _ if device.name().contains("llvmpipe") => {
            Features::NATIVE - Features::SHADING_RATE_ATTACHMENT - Features::MULTIVIEW_MESH_SHADER
        }
        _ => Features::MULTIVIEW,
    }
}

fn needing(feature: Features, test: impl Fn(&mut Rig) -> Result<()>) {
    let mut rig = native_rig(Features::empty());
    if rig.device.features().contains(feature) {
        test(&mut rig).unwrap();
        drop(rig);
        assert_fails(test(&mut native_rig(feature)), feature.vulkan_names().next().unwrap());
    } else {
        assert!(!promised(&rig.device).contains(feature), "{} should have {feature:?}", rig.device.name());
        assert!(matches!(test(&mut rig), Err(Error::MissingFeatures(_))));
    }
}

pub fn glsl(name: &str, stage: &str) -> Vec<u32> {
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/executor/native/shaders.glsl");
    let out =
        format!("{}/{name}-{:?}-{}.spv", env!("CARGO_TARGET_TMPDIR"), std::thread::current().id(), std::process::id());
    let arguments = ["--quiet", "--target-env", "vulkan1.2", "-S", stage, &format!("-D{name}"), "-o", &out, source];
    let run = Command::new("glslangValidator").args(arguments).output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stdout));
    let code = words(&std::fs::read(&out).unwrap());
    std::fs::remove_file(out).unwrap();
    code
}

/// A pipeline whose vertex shader covers the screen, unless `desc` has another kind.
pub fn drawing(rig: &Rig, fragment: &[u32], more: &[vk::DescriptorType], desc: GraphicsDesc) -> Result<Pipeline> {
    let stages = |&(kind, _): &(vk::DescriptorType, _)| match kind {
        vk::DescriptorType::INPUT_ATTACHMENT => (kind, vk::ShaderStageFlags::FRAGMENT),
        _ => (kind, vk::ShaderStageFlags::ALL),
    };
    let bindings: Vec<_> = bindings(more).iter().map(stages).collect();
    let (layout, screen) = (PipelineLayout { bindings: &bindings, push_constants: None }, spirv("screen"));
    let vertex = if desc.mesh.is_some() { &[][..] } else { &screen };
    unsafe {
        rig.device.graphics_pipeline(&GraphicsDesc { name: "native", vertex, fragment: Some(fragment), layout, ..desc })
    }
}

pub const ADDED: &[ColorTarget] = &[ColorTarget::new(RGBA, Blend::Additive)];

/// Runs a frame as the reference, timed, shuffled over poison and plain, and gives what all four read back.
fn in_every_mode(
    rig: &mut Rig,
    frame: &Frame,
    record: impl Fn(&mut PassContext) -> Result<()>,
) -> Result<Vec<Vec<u8>>> {
    let plain = Options::default();
    let (reference, shuffled) =
        (Options { reference: true, ..plain }, Options { shuffle: Some(1), poison: true, ..plain });
    let mut results = Vec::new();
    for (options, time) in [(reference, false), (plain, true), (shuffled, false), (plain, false)] {
        (rig.compiler.options, rig.executor.queries.time) = (options, time);
        rig.submit(frame, &record)?;
        framewright_compiler::check::check(&frame.graph, rig.compiler.compiled()).unwrap();
        results.push(rig.results(frame));
        assert_eq!(results[0], results[results.len() - 1], "{options:?}");
    }
    Ok(results.swap_remove(0))
}

/// AMD's driver with no GPU records everything, and draws nothing.
#[track_caller]
fn assert_drawn<T: PartialEq + std::fmt::Debug>(found: Vec<T>, expected: &[T]) {
    assert_eq!(found.len(), expected.len());
    assert!(is_amd() || found == expected, "{found:?} is not {expected:?}");
}

#[test]
fn what_a_device_lacks_is_named_with_the_pass() {
    let mut rig = Rig::new();
    type Declare = fn(PassBuilder<'_>, ResourceId, ResourceId);
    let cases: [(&str, Declare); 6] = [
        ("tessellationShader", |pass, _, words| {
            _ = pass.uses(Use::new(words, Usage::StorageRead).by(Shaders::TESSELLATION_CONTROL))
        }),
        ("geometryShader", |pass, _, words| _ = pass.uses(Use::new(words, Usage::StorageRead).by(Shaders::GEOMETRY))),
        ("taskShader", |pass, _, words| _ = pass.uses(Use::new(words, Usage::StorageRead).by(Shaders::TASK))),
        ("meshShader", |pass, _, words| _ = pass.uses(Use::new(words, Usage::StorageRead).by(Shaders::MESH))),
        ("dynamicRenderingLocalRead", |pass, image, _| _ = pass.uses(Use::input(image))),
        ("multiview", |pass, image, _| _ = pass.uses(Use::color(image)).multiview()),
    ];
    for (feature, declare) in cases {
        let mut frame = Frame::new(2);
        let (image, words) = (frame.image(RGBA), frame.graph.resource("words", Resource::buffer(4)));
        declare(frame.graph.graphics("terrain").keep(), image, words);
        assert_fails(rig.submit(&frame, nothing), &format!("{feature} (for pass `terrain`)"));
    }
}
