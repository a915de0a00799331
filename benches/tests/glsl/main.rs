//! Five of the project's shaders cost about what their twins in GLSL do, by the count of AMD's driver.
//!
//! Each twin does the same arithmetic, and clamps only where its picture needs it. Both go through the same stand-in pipeline.
#![allow(unsafe_code, reason = "hands glslang's SPIR-V to the driver")]
#![allow(clippy::unwrap_used, clippy::expect_used, reason = "helpers fail as the test does")]

use std::{path::Path, process::Command};

use framewright::{
    GpuOptions,
    assets::Assets,
    meter::Meter,
    project::Project,
    schema::{Blend, Format, Limits},
    shader::{Fit, Identity, Pins, Rounding, Variant},
};

/// Each shader's project and identity, and the blend of its pass.
const SHADERS: [(&str, &str, Blend); 5] = [
    ("runtime/scene/assets", "lighting", Blend::Replace),
    ("runtime/scene/assets", "tonemap", Blend::Replace),
    ("runtime/core/assets", "pbr", Blend::Replace),
    ("samples/taa", "TemporalAA.renderFeature/accumulate", Blend::Replace),
    ("samples/bloom", "Bloom.renderFeature/up", Blend::Alpha),
];
const MOST_INSTRUCTIONS: f64 = 1.15;

fn ours(project: &str, identity: &str, blend: Blend) -> Vec<u8> {
    let project = Project::open(Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(project)).unwrap();
    let mut assets = Assets::new(project, Limits::default());
    let id = assets.load_shader(identity).unwrap();
    let identities = [Identity { blend, format: Format::Rgba16Float, binding: 0 }];
    let identities = if blend == Blend::Replace { &[][..] } else { &identities };
    let program = assets.shader(id).compiled.as_ref().unwrap().program();
    // These passes' inputs have their targets' size.
    let can_be_fused = blend == Blend::Replace && program.footprint.is_light;
    let pins = can_be_fused.then_some(Pins { output: Some(Rounding::Half), bytes: 0 });
    let fit = Fit { covering: u32::MAX, pins, ..Fit::default() };
    let program = program.variant(&Variant { optimised: true, fit, identities, ..Variant::default() });
    bytemuck::cast_slice(&program.fragment.unwrap()).to_vec()
}

fn twin(name: &str) -> Vec<u8> {
    let source = format!("{}/tests/glsl/{name}.frag", env!("CARGO_MANIFEST_DIR"));
    let output = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.spv"));
    let run = Command::new("glslangValidator").args(["--target-env", "vulkan1.2", &source, "-o"]).arg(&output).output();
    let run = run.expect("glslangValidator, from glslang");
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stdout));
    std::fs::read(output).unwrap()
}

#[test]
#[ignore = "it needs AMD's driver: ./x amd CHIP costs"]
fn our_shaders_cost_what_glsl_does_by_the_driver_s_figures() {
    // SAFETY: naga and glslang write valid SPIR-V.
    let meter = unsafe { Meter::open(&GpuOptions::default()).unwrap().trusting_spirv() };
    println!("\nOurs and GLSL's, on {}", meter.device().name());
    let mut faults = Vec::new();
    for (project, identity, blend) in SHADERS {
        let name = identity.rsplit('/').next().unwrap();
        let both = [ours(project, identity, blend), twin(name)].map(|code| meter.measure(&code).unwrap().remove(0).1);
        let figure = |figure: &str| both.each_ref().map(|all| all.get(figure).expect(figure));
        let [instructions, registers, waves, scratch, reads] =
            ["Instructions", "VGPRs", "Subgroups per SIMD", "Scratch size", "VMEM"].map(figure);
        let ratio = instructions[0] / instructions[1];
        println!(
            "{name:<10} {ratio:.3}   instructions {instructions:>4.0?}   VGPRs {registers:>3.0?}   waves {waves:>2.0?}   \
             memory reads {reads:>2.0?}"
        );
        // A twin that reads less memory has fallen behind its shader.
        let is_fair = reads[0] == reads[1];
        if ratio > MOST_INSTRUCTIONS || waves[0] < waves[1] || scratch[0] > scratch[1] || !is_fair {
            faults.push(name);
        }
    }
    assert!(faults.is_empty(), "{faults:?}");
}
