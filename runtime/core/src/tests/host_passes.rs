use framewright_compiler::graph::{ImageDesc, Resource};
use framewright_schema::{Blend, Channel, Code, Format, Phase};

use super::Bench;
use crate::pass::{GeometryGroup, Pass, Source, SurfaceProgram, TargetDesc, View, Work};

#[test]
fn the_hosts_passes_come_before_the_features_of_their_phase() {
    let mut bench = Bench::new();
    let copy = bench.runtime.assets.load_shader("copy").unwrap();
    let shadow =
        TargetDesc { format: Format::Depth32Float, size: Some([8, 8]), per_camera: false, ..TargetDesc::default() };
    let shadow = bench.runtime.declare("shadow", shadow, &bench.frame).unwrap();
    let own = View::host(7, Resource::image(ImageDesc::scaled(Format::Rgba8Unorm, 1.0)));
    let passes = [
        Pass::fragment(Phase::AfterLighting, copy)
            .property("gain", 2)
            .input("source", own)
            .output(Channel::Display, Blend::Replace),
        Pass::geometry(Phase::BeforeScene, GeometryGroup::Opaque)
            .name("shadow")
            .program(SurfaceProgram::Depth)
            .depth(shadow)
            .view(0)
            .once(),
        Pass::geometry(Phase::AfterTransparent, GeometryGroup::Transparent).name("glass"),
    ];
    bench.feature("F", "fill { order = -1e9 }", "").step_with(&(), &passes).assert_clean();
    assert_eq!((bench.names(), bench.floats(1)[0]), (vec!["shadow", "copy", "fill", "glass"], 2.0));
    let (list, pass) = bench.form(1);
    assert_eq!((list.feature(), list.textures(pass)[0].source), (None, Source::Host(7)));
    let glass = bench.form(3).1;
    assert!(glass.shader.is_none() && matches!(glass.work, Work::Geometry(geometry) if geometry.back_to_front));
}

#[test]
fn a_host_pass_meets_the_same_checks_and_fails_alone() {
    let mut bench = Bench::new();
    let copy = bench.runtime.assets.load_shader("copy").unwrap();
    let good = Pass::fragment(Phase::AfterOpaque, copy).output(Channel::Shaded, Blend::Replace);
    bench.step_with(&(), &[good.clone().name("bad").input("source", Channel::Entity), good.clone()]);
    bench.assert_only(Code::BadDeclaration, "the host's pass `bad`: `@scene.entity` is `r32uint`");
    assert_eq!(bench.names(), ["copy"]);
    bench.runtime.assets.diagnostics.forget(|_| true);
    bench.step_with(&(), &[good.back_to_front()]).assert_only(Code::BadDeclaration, "no use for `back_to_front`");
}
