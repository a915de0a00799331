use framewright_schema::Code;

use super::{Bench, feature_text, floats, png};
use crate::feature::FeatureRef;

const INIT: &str = "F.renderFeature/init.luau";

#[test]
fn a_feature_keeps_its_settings_through_an_empty_and_a_broken_save() {
    let version = |word: &str| {
        feature_text(&format!("print('{word}', ctx.settings.gain)"), "settings = { gain = { type = 'float' } }")
    };
    let mut bench = Bench::new();
    let handle =
        bench.file(INIT, version("first")).list("F").runtime.find_feature(&FeatureRef::Name("F".into())).unwrap();
    bench.runtime.configure(handle, &[("gain", 3.into())]).unwrap();
    bench.step().save(INIT, "").step().assert_only(Code::ScriptError, "returns nothing");
    bench.save(INIT, "return {").step().assert_only(Code::ScriptError, "Expected");
    assert_eq!(bench.save(INIT, version("second")).step().assert_clean().lines(), ["first\t3", "second\t3"]);
}

#[test]
fn only_the_features_that_read_a_module_start_again() {
    let mut bench = Bench::new();
    bench.file("word.luau", "return 'one'").feature("F", "print(require('./word'))", "");
    bench.feature("G", "", "setup = function() print('G up') end").step();
    assert!(!bench.runtime.reload(&["notes.txt".into()]));
    assert_eq!(bench.save("word.luau", "return 'two'").step().lines(), ["G up", "one", "two"]);
}

#[test]
fn a_stopped_feature_stays_down_until_its_own_files_change() {
    let mut bench = Bench::new();
    bench.file("big.luau", "return 1e9").feature("F", "print('ran') buffer.create(require('./big'))", "").step();
    bench.save("other.luau", "return 1").step().assert_only(Code::ScriptLimit, "memory");
    assert_eq!(bench.save("big.luau", "return 1").step().assert_clean().lines(), ["ran", "ran"]);
}

#[test]
fn a_shader_follows_its_imports_and_recovers() {
    let mut bench = Bench::new();
    bench.file(
        "fill.shader/shader.wgsl",
        "import package::noise::hash;\nfn fragment(in: ScreenData) -> vec4f { return vec4f(hash()); }",
    );
    bench.feature("F", "fill {}", "").step().assert_only(Code::ShaderError, "noise");
    let id = bench.form(0).1.shader.unwrap();
    bench.save("noise.wgsl", "fn hash() -> f32 { return; }").step();
    assert_eq!(bench.diagnostics()[0].location.as_ref().map(|at| &*at.file), Some("noise.wgsl"));
    let (list, pass) = bench.save("noise.wgsl", "fn hash() -> f32 { return 1.0; }").step().assert_clean().form(0);
    assert_eq!((list.failure(pass), pass.shader), (None, Some(id)));
    assert_eq!(bench.runtime.assets.shader(id).generation, 2);
}

#[test]
fn a_variant_follows_its_shader() {
    let version =
        |ty: &str| format!("override N: {ty} = 0; fn fragment(in: ScreenData) -> vec4f {{ return vec4f(f32(N)); }}");
    let mut bench = Bench::new();
    bench.file("fill.shader/shader.wgsl", version("u32")).feature("F", "fill { constants = { N = -1 } }", "");
    bench.step().assert_only(Code::BadDeclaration, "`N` is of type u32");
    let id = bench.save("fill.shader/shader.wgsl", version("i32")).step().assert_clean().form(0).1.shader.unwrap();
    let variant = bench.runtime.assets.shader(id);
    assert_eq!((variant.generation, variant.constants.len()), (1, 1));
}

#[test]
fn a_texture_that_is_saved_in_another_shape_leaves_its_slot_until_it_is_mended() {
    let table = |last: u8| format!("LUT_1D_SIZE 2\n0 0 0\n{last} 0 0");
    let mut bench = Bench::new();
    bench
        .file("look.cube", table(1))
        .file("M.material/mat.yaml", "shader: unlit\ntextures: { base_color_texture: look.cube }");
    let id = bench.runtime.assets.load_material("M").unwrap();
    let bound = |bench: &Bench| {
        let assets = &bench.runtime.assets;
        assets.material(id).unwrap().textures()[0].map(|texture| assets.texture(texture).unwrap().data.pixels.clone())
    };
    let first = bound(&bench);
    bench
        .save("look.cube", format!("LUT_3D_SIZE 2\n{}", "0 0 0\n".repeat(8)))
        .assert_only(Code::BadFile, "dimension: 3d");
    assert_eq!(bound(&bench), None);
    let second = bound(bench.save("look.cube", table(2)).assert_clean());
    assert!(first.is_some() && second.is_some() && first != second);
}

#[test]
fn materials_follow_their_file_their_shader_and_their_textures() {
    let mut bench = Bench::new();
    bench.file("M.material/mat.yaml", "shader: flat\nfloats: { b: 1, c: 2 }\ntextures: { map: map.png }");
    let id = bench.runtime.assets.load_material("M").unwrap();
    assert_eq!(bench.diagnostics().len(), 2);
    bench.save("map.png", png(1, 1, |_, _| [1; 4])).assert_only(Code::UndeclaredProperty, "`c`");
    bench.save(
        "flat.shader/properties.yaml",
        "c: { type: float }\na: { type: float }\nb: { type: float }\nmap: { type: texture }",
    );
    let material = bench.step().assert_clean().runtime.assets.material(id).unwrap().clone();
    assert_eq!(floats(material.uniform())[..3], [2.0, 0.0, 1.0]);
    bench.save("map.png", "").assert_only(Code::BadFile, "not a PNG");
    let assets = &bench.save("map.png", png(2, 2, |_, _| [2; 4])).assert_clean().runtime.assets;
    let texture = assets.texture(material.textures()[0].unwrap()).unwrap();
    assert_eq!((texture.generation, texture.data.size), (1, [2, 2, 1]));
    bench.save("M.material/mat.yaml", "").assert_only(Code::BadFile, "`shader`");
    bench.save("M.material/mat.yaml", "shader: flat\nfloats: { c: 7 }").assert_clean();
    assert_eq!(bench.runtime.assets.get_property(id, "c"), Some(7.into()));
}

#[test]
fn a_listed_feature_comes_up_when_its_folder_appears() {
    let mut bench = Bench::new();
    bench.list("F").step().assert_only(Code::BadFile, "no feature `F`");
    assert_eq!(bench.save(INIT, feature_text("fill {}", "")).step().assert_clean().names(), ["fill"]);
}

#[test]
fn the_scene_script_keeps_what_it_made_through_a_broken_save() {
    let mut bench = Bench::new();
    bench.script("if ctx.frame == 0 then renderer.material.create({ shader = 'flat' }, 'made') end").step();
    bench.save("drive.luau", "return {").step().assert_only(Code::ScriptError, "Expected");
    bench.save("drive.luau", "return { update = function() print(renderer.material.getProperty('made', 'a')) end }");
    assert_eq!(bench.step().assert_clean().lines(), ["0"]);
}
