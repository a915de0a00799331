//! The driver's own figures, in dumps, `profile` and `check --device`.

use std::process::Command;

use serde_json::Value;

use crate::harness::{Project, list};

/// Another engine's shader, with descriptors in two sets, a combined sampler, push constants and a block of inputs.
const GLSL: &str = "#version 450
    layout(set = 2, binding = 7) uniform Slots { vec4 given[32]; };
    layout(set = 1, binding = 7) uniform sampler2D picture;
    layout(push_constant) uniform Draw { float gain; };
    layout(location = 1) in Inputs { mat2 turn; flat ivec2 pick; };
    layout(location = 1) out vec4 color;
    void main() { vec4 slots[32] = given; slots[pick.x].x += gain; color = slots[pick.y] * texture(picture, turn[1]); }";
const WGSL: &str = "@group(3) @binding(9) var<uniform> given: array<vec4f, 32>;
    override gain = 2.0;
    @fragment fn cheap() -> @location(0) vec4f { return given[0]; }
    @fragment fn costly(@location(2) pick: vec2f) -> @location(0) vec4f {
        var slots = given; slots[u32(pick.x)].x += gain; return slots[u32(pick.y)];
    }";

/// Holds an array of 32 slots in the shader `held`, and in `other.wgsl` and `other.spv`.
fn project() -> Project {
    let mut project = Project::new();
    let body = "var slots = material.slots; slots[u32(in.position.x)].x += 1.0; return slots[u32(in.position.y)];";
    project.post("held", "slots: { type: vec4, count: 32 }", body).solid("cube", [1.0; 3], "mesh: cube");
    project.shader(
        "count",
        "out: { type: buffer, element: u32, access: write }",
        "@compute @workgroup_size(1) fn main() { out[0] = 1u; }",
    );
    project.feature(
        "F",
        r#"fx.enqueue(ctx, { shader = "held", outputs = { { target = "@scene.shaded", blend = "additive" } } })
        fx.enqueue(ctx, { kind = "compute", shader = "count", dispatch = { 1, 1, 1 }, outputs = { out = ctx.buffer { name = "out", size = 4 } } })
        fx.paint(ctx, { 1, 1, 1, 1 }, "additive")"#,
    );
    project.write("other.wgsl", WGSL).write("other.frag", GLSL);
    let built = Command::new("glslangValidator")
        .current_dir(project.path(""))
        .args(["-V", "other.frag", "-o", "other.spv"])
        .output();
    assert!(built.unwrap().status.success());
    project
}

fn warning(project: &Project, path: &str, device: &str) -> String {
    let printed = project.run(&format!("check {path} --device {device} --format json"), 0);
    let found: Value = serde_json::from_str(&printed.out).unwrap();
    let [only] = list(&found["diagnostics"]) else { panic!("{found}") };
    only["message"].as_str().unwrap().into()
}

fn statistics<'a>(passes: &'a Value, name: &str) -> &'a Value {
    &list(passes).iter().find(|pass| pass["name"] == name).unwrap()["statistics"]
}

#[test]
fn a_driver_with_no_figures_says_so() {
    let project = project();
    project.run("render scene.yaml -o out.png --report report.json", 0);
    let report = project.json("report.json");
    let device = report["device"].as_str().unwrap().split(' ').next().unwrap();
    assert!(warning(&project, "other.spv", device).contains("lacks VK_KHR_pipeline_executable_properties"));
    project.run("check held.shader --device abacus", 3);
    assert!(statistics(&report["cameras"][0]["passes"], "held").is_null());
}

#[test]
#[ignore = "it needs AMD's driver: ./x amd CHIP costs"]
fn each_pass_has_the_driver_s_figures() {
    let project = project();
    project.run("render scene.yaml --validate -o out.png --report report.json", 0);
    project.run("graph report.json -o again.json", 0);
    let profile: Value =
        serde_json::from_str(&project.run("profile scene.yaml --frames 2 --format json", 0).out).unwrap();
    let dumps = ["report.json", "again.json"].map(|file| project.json(file)["cameras"][0]["passes"].clone());
    for passes in dumps.iter().chain([&profile["passes"]]) {
        let scratch =
            ["held", "paint", "count", "gbuffer"].map(|name| statistics(passes, name)["Scratch size"].as_u64());
        assert!(matches!(scratch, [Some(1..), Some(0), Some(0), Some(0)]), "{scratch:?}");
    }
    assert!(project.run("profile scene.yaml --frames 2", 0).out.contains("Subgroups per SIMD: "));
}

#[test]
#[ignore = "it needs AMD's driver: ./x amd CHIP costs"]
fn a_local_array_s_warning_has_the_driver_s_figures() {
    let project = project();
    for (path, name) in [(".", "held"), ("scene.yaml", "held"), ("other.wgsl", "costly"), ("other.spv", "main")] {
        let message = warning(&project, path, "RADV");
        let (_, figures) = message.split_once(&format!("`{name}` has ")).unwrap_or_else(|| panic!("{message}"));
        let is_shown = ["VGPRs: ", "Subgroups per SIMD: ", "Scratch size: "].map(|name| figures.contains(name));
        assert!(is_shown == [true; 3] && !figures.contains("Scratch size: 0"), "{message}");
    }
}
