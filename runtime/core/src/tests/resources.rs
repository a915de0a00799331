use framewright_schema::Code;

use super::{Bench, assert_each_fails};
use crate::{
    assets::ImageKind,
    feature::{FrameResults, ShadedRow},
    pass::{Resource, ResourceId, Source},
};

fn resources(bench: &Bench) -> Vec<Resource> {
    bench.runtime.passes().lists().flat_map(|list| list.resources().to_vec()).collect()
}

#[test]
fn an_id_lasts_as_long_as_its_declaration() {
    let mut bench = Bench::new();
    let render = "held = held or ctx.target { name = 't' }
        if ctx.frame == 2 then fill { outputs = { held } } assert(held == ctx.target { name = 't', format = 'r8unorm' }) end
        fill { outputs = { held } }";
    let first = resources(bench.feature("F", render, "").step());
    assert_eq!(resources(bench.step()), first);
    let both = resources(bench.step());
    let written = [0, 1].map(|index| bench.form(index)).map(|(list, pass)| list.outputs(pass)[0].view.source);
    assert_eq!(written, [Source::Resource(first[0].id), Source::Resource(both[1].id)]);
    assert_eq!(resources(bench.step().assert_clean()), both[1..]);
}

#[test]
fn changing_names_do_not_pile_up_and_an_old_handle_still_works() {
    let mut bench = Bench::new();
    let render = "local new = ctx.target { name = 'n' .. ctx.frame } first = first or new
        if ctx.frame == 300 then fill { outputs = { first } } end";
    bench.feature("F", render, "setup = function(ctx) ctx.target { name = 'kept' } end");
    (0..=300).for_each(|_| _ = bench.step());
    let names: Vec<_> = resources(bench.assert_clean()).iter().map(|resource| resource.name.to_string()).collect();
    assert_eq!((names.len(), names[0].as_str(), names[122].as_str()), (123, "kept", "n0"));
}

#[test]
fn every_field_reaches_the_shape() {
    let bench = Bench::rendering(
        "ctx.target { name = 'a', scale = 0.25, layers = 3, mips = 'all', history = true, clear = { 1, 2, 3 } }
        ctx.target { name = 'b', size = { 4, 4, 8 }, format = 'r32float', mips = 9, perCamera = false, persistent = true }
        ctx.target { name = 'c', scale = 1.1 }",
    );
    let [array, volume, larger] = &resources(bench.assert_clean())[..] else { panic!("expected three") };
    let [layers, voxels, scaled] = [array, volume, larger].map(|resource| *resource.view().image().unwrap());
    let info = layers.desc.resolve([33, 1]);
    assert_eq!((layers.kind(), info.size, info.mips), (ImageKind::Array, [9, 1, 1], 4));
    assert_eq!((array.clear, layers.history, volume.persistent), (Some([1.0, 2.0, 3.0, 1.0]), true, true));
    assert_eq!((voxels.kind(), voxels.desc.resolve([1, 1]).texel_bytes()), (ImageKind::D3, 4 * (128 + 16 + 2 + 1)));
    assert_eq!(scaled.desc.resolve([100, 50]).size, [110, 55, 1]);
}

#[test]
fn a_declaration_that_cannot_work_is_refused() {
    let cases = [
        ("ctx.target { name = 't', format = 'r32uint', clear = -1 }", "from 0 to 4294967295"),
        ("ctx.target { name = 't', format = 'rg8sint', clear = 128 }", "from -128 to 127"),
        ("ctx.target {}", "`name` is missing"),
        ("ctx.target { name = 't', size = { 100000, 1 } }", "1 to 16384"),
        ("ctx.target { name = 't', size = { 0, 1 } }", "1 to 16384"),
        ("ctx.target { name = 't', scale = 1000 }", "1 to 16384"),
        ("ctx.target { name = 't', scale = 0 }", "above 0"),
        ("ctx.target { name = 't', scale = 1, size = { 1, 1 } }", "not both"),
        ("ctx.target { name = 't', format = 'RGBA16Float' }", "did you mean `rgba16float`?"),
        ("ctx.target { name = 't', per_camera = false }", "did you mean `perCamera`?"),
        ("ctx.target { name = 't', perCamera = false }", "needs a `size`"),
        ("ctx.target { name = 't', history = true, persistent = true }", "pick one"),
        ("ctx.target { name = 't', mips = 'every' }", "\"all\""),
        ("ctx.buffer { name = 'b', size = 6 }", "multiple of 4"),
        ("ctx.buffer { name = 'b', size = 4, readback = true }", "`perCamera = false`"),
        ("ctx.read(ctx.buffer { name = 'b', size = 4 })", "`readback = true`"),
    ];
    assert_each_fails(Bench::rendering, "", &cases);
}

#[test]
fn a_shared_name_resolves_after_every_hook_and_is_checked_then() {
    let mut bench = Bench::new();
    let reads = "for _, name in { 'glow', 'ids', 'glwo' } do copy { inputs = { source = '@shared.' .. name } } end";
    bench.feature("Reader", reads, "");
    bench.feature(
        "Writer",
        "ctx.target { name = 'glow', shared = true } ctx.target { name = 'ids', format = 'r32uint', shared = true }",
        "",
    );
    let glow = resources(bench.step())[0].id;
    let [(list, good), (_, mistyped), (_, missing)] = [0, 1, 2].map(|index| bench.form(index));
    assert_eq!((list.failure(good), list.textures(good)[0].source), (None, Source::Resource(glow)));
    assert!(list.failure(mistyped).unwrap().contains("`sample: uint`"));
    assert!(list.failure(missing).unwrap().contains("did you mean `glow`?"));
    assert_eq!(bench.diagnostics().iter().filter(|error| error.code == Code::BadDeclaration).count(), 2);
}

#[test]
fn two_features_cannot_share_one_name() {
    let mut bench = Bench::new();
    let declare = "ctx.buffer { name = 'bins', size = 4, shared = true }";
    bench.feature("A", declare, "").feature("B", declare, "").step();
    assert_eq!(bench.assert_only(Code::BadDeclaration, "shares `bins` too"), ("B.renderFeature/init.luau", 2));
}

struct Finished(ResourceId);

impl FrameResults for Finished {
    fn shaded(&self) -> Vec<ShadedRow> {
        vec![ShadedRow { feature: None, pass: "sky".into(), camera: Some("main".into()), pixels: 12 }]
    }

    fn readback(&self, resource: ResourceId) -> Option<&[u8]> {
        (resource == self.0).then_some(&[5, 0, 0, 0])
    }
}

#[test]
fn earlier_results_reach_the_script() {
    let mut bench = Bench::rendering(
        "local data = ctx.read(ctx.buffer { name = 'b', size = 4, perCamera = false, readback = true })
        local row = renderer.feature.shaded()[1]
        print(data and buffer.readu32(data, 0), row and `{row.feature} {row.pass} {row.camera} {row.pixels}`)",
    );
    let finished = Finished(resources(&bench)[0].id);
    assert_eq!(bench.step_with(&finished, &[]).lines(), ["nil\tnil", "5\tnil sky main 12"]);
    assert!(bench.runtime.wants_shaded() && !Bench::rendering("fill {}").runtime.wants_shaded());
}
