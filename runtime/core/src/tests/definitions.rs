//! Keeps `framewright.d.luau` in step with the live API, in both directions.

use std::collections::BTreeSet;

use framewright_schema::{
    Blend, BuiltinMesh, Channel, Compare, Cull, DepthCompare, Filter, Format, GeometryGroup, Keyword, PassKind, Phase,
    Polygon, SettingType, StencilOp, Wrap,
};

use super::Bench;
use crate::feature::LUAU_DEFINITIONS;

/// The lines of a type or a global, after its name.
fn body(name: &str) -> Vec<&'static str> {
    let starts =
        [format!("export type {name} ="), format!("declare {name}:"), format!("declare extern type {name} with")];
    let rest =
        starts.iter().find_map(|start| LUAU_DEFINITIONS.split_once(start)).unwrap_or_else(|| panic!("no {name}")).1;
    rest.split("\n\n").next().unwrap().lines().filter(|line| !line.trim().starts_with("--")).collect()
}

fn keys(name: &str) -> BTreeSet<&'static str> {
    let fields = body(name).into_iter().filter_map(|line| line.strip_prefix('\t')?.split_once(':'));
    fields.map(|(key, _)| key).filter(|key| !key.starts_with('\t')).collect()
}

/// Each printed line is a type's name and then its keys, perhaps at the end of an error about an unknown one.
fn assert_printed_keys(bench: &Bench) {
    let lines = bench.assert_clean().lines();
    assert!(!lines.is_empty());
    for line in lines {
        let (name, live) = line.split_once('\t').unwrap();
        assert_eq!(keys(name), live.rsplit("are: ").next().unwrap().split(", ").collect(), "{name}");
    }
}

const SHOW: &str = "local function has(name, value) local keys = {} for key in value do table.insert(keys, key) end print(name, table.concat(keys, ', ')) end
    local function takes(name, call) print(name, (select(2, pcall(call, { zzz = 1 })))) end
    local function globals() local found = {} for key in _G do if key:find('^[Rr]ender') or table.find({ 'entity', 'camera', 'capture' }, key) then found[key] = true end end return found end";

#[test]
fn a_features_api_is_described() {
    assert_printed_keys(&Bench::rendering(&format!(
        "{SHOW}
        has('Context', ctx) has('CameraInfo', ctx.cameras[1]) has('renderer', renderer) has('Entity', entity('a'))
        has('FeatureApi', renderer.feature) has('MaterialApi', renderer.material) has('TextureApi', renderer.texture)
        has('MaterialAsset', renderer.material.asset(renderer.material.create {{ shader = 'flat' }}))
        has('MaterialSchema', require('@modules/material_schema'))
        has('KeptPass', getmetatable(ctx.pass {{ kind = 'geometry', shader = 'flat', phase = 'afterOpaque', mesh = 'quad' }}).__index)
        takes('Pass', ctx.enqueue) takes('Pass', ctx.pass) takes('TargetDesc', ctx.target) takes('BufferDesc', ctx.buffer)
        takes('ViewDesc', ctx.view) has('CameraPose', ctx.camera('main'))
        takes('MaterialDesc', renderer.material.create) takes('TextureDesc', renderer.texture.create)
        takes('RenderState', function(bad) draw {{ shader = 'flat', render = bad }} end)
        takes('Stencil', function(bad) fill {{ stencil = bad }} end)
        takes('Bounds', function(bad) fill {{ bounds = bad }} end)
        takes('Output', function(bad) fill {{ outputs = {{ bad }} }} end)
        takes('Part', function(bad) copy {{ inputs = {{ source = bad }} }} end)"
    )));
}

#[test]
fn a_scene_scripts_api_is_described() {
    let mut bench = Bench::new();
    bench.script(&format!(
        "{SHOW} has('SceneContext', ctx) has('Camera', camera('main')) has('RenderFeatures', RenderFeatures) takes('Capture', capture)"
    ));
    assert_printed_keys(bench.step());
    let declared = LUAU_DEFINITIONS
        .lines()
        .filter(|line| !line.starts_with("declare extern type "))
        .filter_map(|line| line.strip_prefix("declare ")?.trim_start_matches("function ").split([':', '(']).next());
    let mut bench = Bench::new();
    let live = bench.script(&format!("{SHOW} for name in globals() do print(name) end")).step().lines();
    assert_eq!(declared.collect::<BTreeSet<_>>(), live.iter().map(String::as_str).collect());
}

fn assert_words<K: Keyword>(name: &str) {
    let declared: Vec<_> = body(name).into_iter().flat_map(|line| line.split('"').skip(1).step_by(2)).collect();
    assert_eq!(declared, K::ALL.iter().map(|word| word.name()).collect::<Vec<_>>(), "{name}");
}

#[test]
fn every_word_is_listed() {
    assert_words::<Phase>("Phase");
    assert_words::<Channel>("Channel");
    assert_words::<Format>("Format");
    assert_words::<PassKind>("PassKind");
    assert_words::<GeometryGroup>("GeometryGroup");
    assert_words::<BuiltinMesh>("Mesh");
    assert_words::<Blend>("Blend");
    assert_words::<Cull>("Cull");
    assert_words::<DepthCompare>("DepthCompare");
    assert_words::<Polygon>("Polygon");
    assert_words::<Compare>("Compare");
    assert_words::<StencilOp>("StencilOp");
    assert_words::<Filter>("Filter");
    assert_words::<Wrap>("Wrap");
    assert_words::<SettingType>("SettingType");
}

/// Luau's compiler knows the types but not `declare`, which only its analyser does.
#[test]
fn the_types_parse() {
    let types = LUAU_DEFINITIONS.split("\n\n").filter(|block| !block.lines().any(|line| line.starts_with("declare ")));
    let feature = types.chain(["return {}"]).collect::<Vec<_>>().join("\n");
    Bench::new().file("F.renderFeature/init.luau", feature).list("F").step().assert_clean();
}
