use framewright_schema::{SampleType, Surface, Value, accepts_slot, properties_json_schema, route};

use crate::{assert_refused, schema};

#[test]
fn every_kind_of_entry_is_read() {
    let parsed = schema(
        "y: { type: color, default: [1, 0.5, 0] }\nweights: { type: int, count: 3.0, default: [-1, 2] }\n\
         größe: { type: texture, access: write, format: r32uint }\nbins: { type: buffer, element: \"atomic<u32>\" }",
    )
    .unwrap();
    let defaults: Vec<Value> = parsed.properties.iter().map(|property| property.decode(&property.default)).collect();
    assert_eq!(defaults, [Value::from([1.0, 0.5, 0.0, 1.0]), Value::from([-1, 2, 0])]);
    assert_eq!((parsed.textures[0].sample, parsed.textures[0].location.line), (SampleType::Uint, 3));
    assert_eq!(parsed.buffers[0].element, "atomic<u32>");
}

#[test]
fn marks_line_ends_comments_and_merges_change_nothing() {
    let clean = schema("a: { type: float, default: 1.0 }\nb: { type: float, default: 2.0 }\n").unwrap();
    let typed = schema("\u{feff}a: &a {\ttype: float, default: 1 } # 0,5\r\nb: { <<: *a, default: 2 }\r\n").unwrap();
    assert_eq!(typed, clean);
    for empty in ["", "\u{feff}", "# nothing yet\n", "---\n", "{}"] {
        assert!(schema(empty).unwrap().is_empty());
    }
}

#[test]
fn mistakes_are_refused_at_their_line() {
    for (text, mentions) in [
        ("a: { type: int }", "duplicate key `a`"),
        ("b: { type: flaot }", "did you mean `float`?"),
        ("b: { type: Float }", "did you mean `float`?"),
        ("b: { type: float, defualt: 1 }", "did you mean `default`?"),
        ("b: { type: float, default: 0,5 }", "not a comma"),
        ("b: { type: color, default: [0,5, 1, 1] }", "`0.5`"),
        ("b: { type: vec3, default: [1, 2] }", "3 numbers"),
        ("b: { type: uint, default: -1 }", "from 0"),
        ("b: { type: float, count: 0 }", "1 or more"),
        ("b: { type: mat4, count: 4000000000 }", "64 KiB"),
        ("b: { type: float, wrap: repeat }", "no use for `wrap`"),
        ("b: { type: texture, wrap: repaet }", "`repeat`"),
        ("b: { type: texture, access: write }", "`format`"),
        ("b: { type: buffer, element: \"u32>; fn f() {\" }", "one WGSL type"),
        ("b: { default: 1 }", "`type` is missing"),
        ("camera: { type: texture }", "rename"),
        ("a_sampler: { type: texture }", "sampler of `a`"),
        ("base-color: { type: color }", "not a WGSL name"),
    ] {
        assert_refused(schema(&format!("a: {{ type: texture }}\n{text}\n")), 2, mentions);
    }
    assert_refused(schema("a:\n  type: float\n  default: 0,5\n"), 3, "not a comma");
    assert!(schema("m: { type: mat3, default: [1,0,0, 0,1,0, 0,0,1] }\nv: { type: vec2, default: [0,5] }").is_ok());
}

#[test]
fn oversized_files_are_refused() {
    assert_refused(schema(&" ".repeat((16 << 20) + 1)), 0, "16777216");
    assert_refused(schema(&format!("a: {{ type: float, default: {}", "[".repeat(100_000))), 1, "64 levels");
    let mut bomb = String::from("a:\n  type: float\n  default:\n  - &l0 [1, 1, 1, 1, 1, 1, 1, 1]\n");
    for level in 1..12 {
        bomb += &format!("  - &l{level} [{}]\n", format!("*l{}, ", level - 1).repeat(8));
    }
    assert!(schema(&bomb).is_err());
}

#[test]
fn keys_route_by_alias_then_texture_then_property() {
    let pbr =
        schema("base_color: { type: color }\nmap: { type: texture }\nbins: { type: buffer, element: u32 }").unwrap();
    let own = schema("base_color: { type: color }\ncolor: { type: color }").unwrap();
    assert_eq!(route(Some(&pbr), "color", false), (Surface::Property, "base_color"));
    assert_eq!(route(Some(&own), "color", false), (Surface::Property, "color"));
    assert_eq!(route(Some(&pbr), "color", true), (Surface::Texture, "base_color"));
    assert_eq!(route(Some(&pbr), "map", false), (Surface::Texture, "map"));
    assert_eq!(route(Some(&pbr), "bins", false), (Surface::Unknown, "bins"));
    assert_eq!(route(None, "anything", false), (Surface::Property, "anything"));
    assert!(!accepts_slot(Some(&pbr), "base_color"));
    assert!(accepts_slot(None, "any") && accepts_slot(Some(&schema("").unwrap()), "any"));
    assert_eq!(pbr.declared_names_list(), "base_color, map");
    assert!(pbr.undeclared_message("Gold", "baseColor", "pbr").contains("Did you mean `base_color`?"));
}

#[test]
fn the_json_schema_lists_the_types() {
    assert!(serde_json::to_string(&properties_json_schema()).unwrap().contains("\"texture_array\""));
}
