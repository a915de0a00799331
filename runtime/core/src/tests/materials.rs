use framewright_schema::{Code, Format, Value};

use super::{Bench, assert_each_fails, floats, png};
use crate::assets::MaterialDesc;

#[test]
fn the_schema_module_routes_as_the_rest_does() {
    let bench = Bench::rendering(
        "local schema = require('modules.material_schema')
        local pbr, texture = schema.forShader('pbr'), renderer.texture.create { size = { 1, 1 }, pixels = { 1, 0, 0, 1 } }
        print(schema.route(pbr, 'color', {})) print(schema.route(pbr, 'roughness', texture))
        print(schema.route(pbr, 'baseColor', {})) print(schema.route(schema.forShader('missing'), 'any', 1))
        assert(schema.acceptsSlot(nil, 'any') and not schema.acceptsSlot(pbr, 'base_color') and schema.isTextureSlotType('texture_array'))
        assert(schema.declaredNamesList(pbr):find('^alpha_cutoff, '))
        assert(schema.declaredSlotsList(pbr):find('^base_color_texture, emissive_texture'))
        assert(schema.undeclaredMessage('Gold', 'baseColor', 'pbr', pbr):find('Did you mean `base_color`'))
        assert(require('@modules/material_schema').undeclaredSlotMessage('Gold', 'albedo', 'pbr', pbr):find('base_color_texture'))",
    );
    assert_eq!(
        bench.assert_clean().lines(),
        ["property\tbase_color", "texture\troughness", "unknown\tbaseColor", "property\tany"]
    );
}

#[test]
fn a_key_that_nothing_reads_warns_at_its_line_and_does_not_read_back() {
    let mut bench = Bench::new();
    bench.file("M.material/mat.yaml", "shader: unlit\ncolors:\n  color: [0, 0.1, 0]\n  baseColor: [1, 0, 0]\n");
    let render = "local m = renderer.material.asset('M')
        print(m:getProperty('baseColor'), table.concat(m:getProperty('color'), ' '), m:getProperty('alpha_cutoff'))
        print(m:setProperty('tint', 1))
        print(m:setTexture('base_color', renderer.texture.create { size = { 1, 1 }, pixels = { 1, 1, 1, 1 } }))";
    assert_eq!(bench.feature("F", render, "").step().lines(), ["nil\t0 0.1 0 1\t0", "false", "false"]);
    let found: Vec<_> =
        bench.step().diagnostics().iter().map(|it| (it.code, it.location.clone().unwrap().to_string())).collect();
    let expected = [
        (Code::UndeclaredProperty, "F.renderFeature/init.luau:4".to_owned()),
        (Code::UndeclaredSlot, "F.renderFeature/init.luau:5".to_owned()),
        (Code::UndeclaredProperty, "M.material/mat.yaml:4:3".to_owned()),
    ];
    assert_eq!(found, expected);
}

#[test]
fn changes_apply_to_this_frame_and_reach_other_vms_in_the_next() {
    let mut bench = Bench::new();
    bench.file("M.material/mat.yaml", "shader: flat");
    bench.feature("A", "draw { material = 'M' } draw { material = 'M', properties = { b = 9 } } renderer.material.setProperty('M', 'a', ctx.frame + 1)", "");
    bench.feature("B", "print(renderer.material.getProperty('M', 'a')) renderer.material.setProperty('M', 'b', 5)", "");
    assert_eq!(bench.step().step().assert_clean().lines(), ["0", "1"]);
    assert_eq!([&bench.floats(0)[..2], &bench.floats(1)[..2]], [[2.0, 5.0], [2.0, 9.0]]);
    let (list, pass) = bench.pass(1);
    assert_eq!(floats(list.previous_uniform(pass))[..2], [1.0, 9.0]);
}

#[test]
fn last_frames_values_are_kept_for_motion() {
    let mut bench = Bench::new();
    let id = bench.runtime.assets.create_material("m", MaterialDesc::new("flat").property("a", 1)).unwrap();
    let mut after = |value: Option<i32>| {
        value.inspect(|&value| assert_eq!(bench.runtime.assets.set_property(id, "a", value), Ok(true)));
        let material = bench.step().runtime.assets.material(id).unwrap();
        [floats(material.previous_uniform())[0], floats(material.uniform())[0]]
    };
    assert_eq!([Some(2), Some(3), None, Some(4)].map(&mut after), [[2.0, 2.0], [2.0, 3.0], [3.0, 3.0], [3.0, 4.0]]);
}

#[test]
fn values_given_before_the_shader_exists_are_checked_when_it_does() {
    let mut bench = Bench::new();
    let desc = MaterialDesc::new("later").property("color", [1, 0, 0]).property("typo", 1);
    let id = bench.runtime.assets.create_material("m", desc).unwrap();
    let assets = &bench.assert_clean().runtime.assets;
    assert_eq!(
        (assets.get_property(id, "typo"), assets.material(id).unwrap().shader()),
        (Some(1.into()), assets.error_shader())
    );
    bench.file("later.shader/properties.yaml", "base_color: { type: color }");
    bench.save("later.shader/shader.wgsl", "fn fragment(in: FragmentData) -> vec4f { return material.base_color; }");
    bench.assert_only(Code::UndeclaredProperty, "`typo`");
    assert_eq!(bench.runtime.assets.get_property(id, "typo"), None);
    assert_eq!(floats(bench.runtime.assets.material(id).unwrap().uniform()), [1.0, 0.0, 0.0, 1.0]);
}

#[test]
fn a_broken_material_file_is_reported_at_its_line() {
    for (text, line, mentions, magenta) in [
        ("\nshader: flta", 2, "did you mean `flat`?", true),
        ("shader: flat\nfloat: { a: 1 }", 2, "did you mean `floats`?", true),
        ("shader: flat\nfloats:\n  a: 0,5", 3, "not a comma", false),
        ("shader: flat\ntextures:\n  map: ../../secret.png", 3, "outside the project", false),
    ] {
        let mut bench = Bench::new();
        let assets = &mut bench.file("M.material/mat.yaml", text).runtime.assets;
        let id = assets.load_surface_material("M").unwrap();
        assert_eq!(assets.material(id).unwrap().shader() == assets.error_shader(), magenta);
        assert_eq!(bench.assert_only(Code::BadFile, mentions), ("M.material/mat.yaml", line));
    }
}

#[test]
fn wrong_values_raise_errors() {
    let cases = [
        ("m.create({ shader = 'flat', colors = {} }, 'x')", "unknown field `colors`"),
        (
            "m.create({ shader = 'flat', render = { cull = 'Front' } }, 'x')",
            "in `render`: in `cull`: unknown value `Front`",
        ),
        ("m.create({ shader = 'flat', properties = { a = 'big' } }, 'x')", "takes a number"),
        ("m.create({}, 'x')", "`shader` is missing"),
        ("m.setProperty('made', 'a', { 1 })", "takes a number"),
        ("m.setProperty('made', 'a', 0,5)", "a number too many"),
        ("m.setTexture('made', 'map', 3)", "takes a texture"),
        ("m.asset('made'):writeTexture('map', 'a.png')", "only a scene script"),
        ("m.asset('mdae')", "did you mean `made`?"),
        ("m.destroy('made') draw { material = 'made' }", "was destroyed"),
    ];
    let with_material = |render: &str| {
        let mut bench = Bench::new();
        bench
            .feature("F", render, "setup = function() renderer.material.create({ shader = 'flat' }, 'made') end")
            .step();
        bench
    };
    assert_each_fails(with_material, "local m = renderer.material", &cases);
}

#[test]
fn a_slot_decides_whether_a_file_holds_colours_or_data() {
    let mut bench = Bench::new();
    bench.file("F.renderFeature/grey.png", png(1, 1, |_, _| [128; 4]));
    let setup = "setup = function()
        local open, decided = renderer.texture.load('grey.png'), renderer.texture.load('grey.png', { srgb = false })
        renderer.material.create({ shader = 'flat', textures = { map = open, data = open } }, 'handles')
        renderer.material.create({ shader = 'flat', properties = { map = decided, data = 'grey.png' } }, 'chosen')
    end";
    let assets = &mut bench.feature("F", "", setup).step().step().runtime.assets;
    let mut formats = |key| {
        let id = assets.load_material(key).unwrap();
        Vec::from_iter(
            assets.material(id).unwrap().textures().iter().map(|id| assets.texture(id.unwrap()).unwrap().data.format),
        )
    };
    assert_eq!(formats("handles"), [Format::Rgba8UnormSrgb, Format::Rgba8Unorm]);
    assert_eq!(formats("chosen"), [Format::Rgba8Unorm; 2]);
}

#[test]
fn write_texture_saves_the_assignment() {
    let mut bench = Bench::new();
    bench.file("M.material/mat.yaml", "shader: flat # mine\r\n").file("art/new one.png", png(1, 1, |_, _| [0; 4]));
    bench.script("local m = renderer.material.asset('M') print(m:writeTexture('map', 'art\\\\new one.png'), m:writeTexture('a', 'art/new one.png'))");
    assert_eq!(bench.step().lines(), ["true\tfalse"]);
    let assets = &mut bench.runtime.assets;
    assert_eq!(
        assets.project.source("M.material/mat.yaml").unwrap(),
        "shader: flat # mine\r\ntextures: { map: art/new one.png }\r\n"
    );
    let id = assets.load_material("M").unwrap();
    assert!(matches!(assets.get_property(id, "map"), Some(Value::Texture(_))));
}

#[test]
fn ten_times_the_properties_take_about_ten_times_as_long() {
    for work in [
        "for _ = 1, 10 do fill { shader = 'wide', properties = values } end",
        "for name, value in values do renderer.material.setProperty('wide', name, value) end",
        "for _ = 1, 3 do for name in values do renderer.material.getProperty('wide', name) end end",
        "renderer.material.create({ shader = 'wide', properties = values }, 'other')",
    ] {
        let [few, many] = [100, 1000].map(|count| {
            let mut bench = Bench::new();
            let properties: String = (0..count).map(|index| format!("p{index:04}: {{ type: float }}\n")).collect();
            bench.file("wide.shader/properties.yaml", properties);
            bench.file("wide.shader/shader.wgsl", "fn fragment(in: ScreenData) -> vec4f { return vec4f(); }");
            let render = format!(
                "if ctx.frame == 0 then
                    values = {{}} for index = 0, {count} - 1 do values[string.format('p%04d', index)] = index end
                    renderer.material.create({{ shader = 'wide', properties = values }}, 'wide')
                end {work}"
            );
            let text = format!("local values {}", super::feature_text(&render, ""));
            bench.file("F.renderFeature/init.luau", text).list("F").step().assert_clean();
            // The quickest frame is the one that the machine disturbed least.
            let time = |_| {
                let start = std::time::Instant::now();
                bench.step();
                start.elapsed()
            };
            (0..30).map(time).min().unwrap()
        });
        assert!(many < few * 25, "{work}: {few:?}, then {many:?}");
    }
}
