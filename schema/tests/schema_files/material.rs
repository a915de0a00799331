use framewright_schema::{Blend, Diagnostic, Limits, MaterialFile, StencilOp, material_json_schema};

use crate::assert_refused;

fn material(text: &str) -> Result<MaterialFile, Diagnostic> {
    MaterialFile::parse("mat.yaml", text, &Limits::default())
}

#[test]
fn the_render_block_and_values_are_read() {
    let text = "shader: pbr\nrender: { blend: alpha, depthBias: 1, stencil: { depthFail: invert } }\ntextures:\n\
                floats:\n  metallic: 1\n";
    let file = material(text).unwrap();
    assert_eq!((file.render.blend, file.render.depth_write), (Blend::Alpha, true));
    assert_eq!(file.render.stencil.unwrap().depth_fail, StencilOp::Invert);
    assert_eq!(file.values().map(|(key, _)| (key.as_str(), key.line)).collect::<Vec<_>>(), [("metallic", 5)]);
    assert!(serde_json::to_string(&material_json_schema()).unwrap().contains("depthCompare"));
}

#[test]
fn other_spellings_of_the_same_thing_are_read() {
    let stencil =
        material("shader: pbr\nrender: { stencil: { reference: 2.0, readMask: 0x80 } }").unwrap().render.stencil;
    assert_eq!(stencil.map(|stencil| (stencil.reference, stencil.read_mask)), Some((2, 128)));
    assert_eq!(material("shader: pbr\nrender:\n  # cull: none\n").unwrap().render, Default::default());
    let commented = material("shader: pbr\nfloats: #facade\n  a: 1\n  b: 'c: #ff8000'\n# d: #ff8000").unwrap();
    assert_eq!(commented.values().count(), 2);
}

#[test]
fn mistakes_are_refused_at_their_line() {
    assert_refused(material("shader: pbr\nrender: { depth_write: false }"), 2, "did you mean `depthWrite`?");
    assert_refused(material("shader: pbr\nrender:\n  depthBias: 0,5"), 3, "not a comma");
    assert_refused(material("shader: pbr\nfloats: { a: 1 }\nproperties: { a: 2 }"), 3, "line 2");
    assert_refused(material("shader: pbr\nrender:\n  stencil: { reference: 1.5 }"), 3, "from 0 to 255");
    assert_refused(material("shader: pbr\nrender:\n  stencil: { readMask: 256 }"), 3, "from 0 to 255");
    assert_refused(material("shader: pbr\nfloats: { metallic: 0,5, roughness: 1 }"), 2, "write `0.5`");
    assert_refused(material("shader: pbr\nrender: none"), 2, "`key: value`");
    assert_refused(material("shader:\u{a0}pbr"), 1, "U+00A0");
    assert_refused(material("shader: pbr\nfloats:\n  1: 1\n  '1': 2"), 3, "duplicate key `1`");
    for color in ["colors:\n  tint: #ff8000\n", "colors:\n  é: #F80\r\n  b: 1", "\ncolors: { tint: #ff8000 }"] {
        assert_refused(material(&format!("shader: pbr\n{color}")), 3, "`#` starts a comment");
    }
    assert!(material("").unwrap_err().message.contains("`shader` is missing"));
}

#[test]
fn saving_a_texture_leaves_the_rest_as_typed() {
    let save = |text: &str, path: &str| MaterialFile::with_texture("mat.yaml", text, "map", path, &Limits::default());
    for (before, after) in [
        ("shader: pbr # é\n", "shader: pbr # é\ntextures: { map: new.png }\n"),
        ("{ shader: pbr }", "{ shader: pbr, textures: { map: new.png } }"),
        ("textures:\nshader: pbr", "textures: { map: new.png }\nshader: pbr"),
        ("textures: {}\nshader: pbr", "textures: { map: new.png }\nshader: pbr"),
        ("textures: { a: \"a.png\" }\nshader: pbr", "textures: { a: \"a.png\", map: new.png }\nshader: pbr"),
        ("shader: pbr\ntextures:\n  map: \"é.png\"  # why\n", "shader: pbr\ntextures:\n  map: new.png  # why\n"),
        (
            "\u{feff}textures:\r\n    a: a.png # A\r\n\r\nshader: pbr\r\n",
            "\u{feff}textures:\r\n    a: a.png # A\r\n    map: new.png\r\n\r\nshader: pbr\r\n",
        ),
    ] {
        assert_eq!(save(before, "new.png").unwrap(), after);
    }
    assert_eq!(save("shader: pbr", "it's #1, b.png").unwrap(), "shader: pbr\ntextures: { map: 'it''s #1, b.png' }");
    assert!(save("shader: pbr\ntextures: { map: &shared a.png, other: *shared }", "new.png").is_err());
}
