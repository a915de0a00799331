//! `.ktx2`, `.dds` and `.cube` files.

use framewright::{assets::TextureData, schema::Limits};
use serde_json::json;

use crate::{
    gltf_file::GltfFile,
    harness::{Project, assert_near, assert_only},
    texture_file::*,
};

const SWAP: &str = "LUT_3D_SIZE 2\n0 0 0\n0 0 1\n0 1 0\n0 1 1\n1 0 0\n1 0 1\n1 1 0\n1 1 1\n";

/// Shows each file, through a slot with these options, in a column of its own. `T` and `S` are its texture and sampler.
fn showing(files: &[(&str, &[u8], &str, &str)]) -> Project {
    let (mut project, mut slots, mut body, mut inputs) = (Project::new(), String::new(), String::new(), String::new());
    for (index, (name, bytes, options, read)) in files.iter().enumerate() {
        project.write(name, bytes);
        slots += &format!("slot{index}: {{ {options} }}\n");
        let read =
            read.replace("T, S", &format!("slot{index}, slot{index}_sampler")).replace("T,", &format!("slot{index},"));
        body += &format!("if i32(in.position.x) == {index} {{ return {read}; }}\n");
        inputs += &format!("slot{index} = '{name}', ");
    }
    project.post("show", &slots, &(body + "return vec4f();"));
    project.feature(
        "Show",
        &format!("fx.enqueue(ctx, {{ shader = 'show', outputs = {{ '@scene.shaded' }}, inputs = {{ {inputs} }} }})"),
    );
    project
}

#[test]
fn files_keep_their_mips_layers_faces_depth_and_colour_space() {
    let [flat, data] = ["type: texture", "type: texture, srgb: false"];
    let [array, cube, volume] =
        ["type: texture_array", "type: texture, dimension: cube", "type: texture, dimension: 3d"];
    let reds = |count: u8| -> Vec<u8> { (1..=count).flat_map(|red| [red * 17, 0, 0, 255]).collect() };
    let red = |number: f32| [number / 15.0, 0.0, 0.0];
    let (red_blue, green_black) = (bc1(0xf800, 0x001f), bc1(0x07e0, 0));

    let srgb = Ktx2::flat(RGB8_SRGB, 2, &[&[0; 12], &[188, 0, 255]]).bytes();
    let layers = Ktx2 { size: [1, 1, 0, 3], zstd: true, ..Ktx2::flat(RGBA8, 1, &[&reds(3)]) }.bytes();
    let slices = Ktx2 { size: [1, 1, 4, 0], ..Ktx2::flat(RGBA8, 1, &[&reds(4), &reds(2)]) }.bytes();
    let cubes = Ktx2 { size: [1, 1, 0, 2], is_cube: true, ..Ktx2::flat(RGBA8, 1, &[&reds(12)]) }.bytes();
    let blocks = Ktx2::flat(BC1, 4, &[&red_blue, &green_black]).bytes();
    let solids = [uastc([0; 4]), uastc([51, 102, 204, 255])].concat();
    let basis = Ktx2 { size: [4, 4, 0, 2], zstd: true, ..Ktx2::flat(UASTC, 4, &[&solids]) }.bytes();
    // Only the second mip of the face towards +Y is green.
    let faces = [red_blue.repeat(5), green_black, red_blue.repeat(6)].concat();
    let faces = dds(DdsFormat::FourCc(b"DXT1"), [4, 4, 0], 2, DDS_CUBE, &faces);
    let bgr = dds(DdsFormat::Bgr, [1, 1, 2], 1, DDS_VOLUME, &[0, 0, 0, 255, 0, 188]);
    let newer = dds(DdsFormat::Dxgi { format: 28, layers: 2 }, [1, 1, 0], 1, 0, &reds(2));

    type Slot<'a> = (&'a str, &'a [u8], &'a str, &'a str);
    let cases: [(Slot, [f32; 3]); 12] = [
        (("srgb.ktx2", &srgb, flat, "textureLoad(T, vec2i(), 1)"), [0.503, 0.0, 1.0]),
        (("srgb.ktx2", &srgb, data, "textureLoad(T, vec2i(), 1)"), [0.737, 0.0, 1.0]),
        (("layers.ktx2", &layers, array, "textureLoad(T, vec2i(), 2, 0)"), red(3.0)),
        (("slices.ktx2", &slices, volume, "textureLoad(T, vec3i(0, 0, 1), 1)"), red(2.0)),
        (
            (
                "cubes.ktx2",
                &cubes,
                "type: texture_array, dimension: cube",
                "textureSampleLevel(T, S, vec3f(0, 1, 0), 1, 0)",
            ),
            red(9.0),
        ),
        (("blocks.ktx2", &blocks, flat, "textureSampleLevel(T, S, vec2f(0.5), 0)"), [0.5, 0.0, 0.5]),
        (("blocks.ktx2", &blocks, flat, "textureLoad(T, vec2i(1), 1)"), [0.0, 1.0, 0.0]),
        (("basis.ktx2", &basis, array, "textureLoad(T, vec2i(3), 1, 0)"), [0.2, 0.4, 0.8]),
        (("faces.dds", &faces, cube, "textureSampleLevel(T, S, vec3f(0, 1, 0), 1)"), [0.0, 1.0, 0.0]),
        (("bgr.dds", &bgr, volume, "textureLoad(T, vec3i(0, 0, 1), 0)"), [0.503, 0.0, 1.0]),
        (("newer.dds", &newer, array, "textureLoad(T, vec2i(), 1, 0)"), red(2.0)),
        (
            ("swap.CUBE", SWAP.as_bytes(), volume, "textureSampleLevel(T, S, vec3f(0.75, 0.5, 0.25), 9)"),
            [0.0, 0.5, 1.0],
        ),
    ];
    let image = showing(&cases.map(|(file, _)| file)).render().image;
    for (column, ((name, ..), expected)) in (0..).zip(cases) {
        println!("{column}: {name}");
        assert_near(image.rgb(column, 0), expected, 0.006);
    }
}

#[test]
fn a_colour_table_is_read_as_people_save_it() {
    let read = |text: &[u8]| TextureData::from_cube(text, &Limits::default());
    let titled = format!("# Look 4\nTITLE \"#4\"\n\nDOMAIN_MIN 0 0 0\nLUT_3D_INPUT_RANGE 0.0 1.0\n{SWAP}\n\n");
    for text in [
        format!("\u{feff}{}", titled.replace('\n', "\r\n")).into_bytes(),
        titled.replace('\n', "\r").replace(' ', "\t").into_bytes(),
        SWAP.to_lowercase().replace('1', "+1.0e0 ").replace('\n', " # note\n").into_bytes(),
        [b"TITLE \"Caf\xe9\"\n", SWAP.trim_end().as_bytes()].concat(),
    ] {
        assert_eq!(read(&text), Ok(read(SWAP.as_bytes()).unwrap()));
    }
    assert_eq!(read(b"LUT_1D_SIZE 3\n0 0 0\n.5 .5 .5\n1 1 1").unwrap().size, [3, 1, 1]);
    for (text, words) in [
        (SWAP.replacen("0 0 1", "0 0 0,5", 1), "line 3: `0,5` is not a finite number; write decimals with `.`"),
        (SWAP.replacen("0 0 1", "0 0", 1), "line 3: expected 3 numbers"),
        (SWAP.replacen("0 0 1", "nan 0 1", 1), "line 3: `nan`"),
        (SWAP.replacen("0 0 1\n", "", 1), "it has 7 rows, and its size takes 8"),
        (format!("{SWAP}0 0 0"), "line 10: its size takes only 8 rows"),
        (format!("DOMAIN_MAX 4 4 4\n{SWAP}"), "line 1: `DOMAIN_MAX` gives inputs beyond 0 to 1"),
        (format!("LUT_1D_SIZE 2\n{SWAP}"), "no shaper"),
        (SWAP.replace("SIZE 2", "SIZE 9999"), "from 2 to 256"),
        (SWAP.replace("SIZE", "SIZ"), "did you mean `LUT_3D_SIZE`?"),
    ] {
        let message = read(text.as_bytes()).unwrap_err();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_damaged_or_oversized_file_is_a_bad_file() {
    let huge = |size| Ktx2 { size, zstd: true, ..Ktx2::flat(RGBA8, 1, &[&[0; 4]]) }.bytes();
    for (name, bytes, words) in [
        ("wide.ktx2", huge([1 << 20, 1, 0, 0]), "16384 pixels a side"),
        ("deep.ktx2", huge([2048, 2048, 2048, 0]), "the limit is 1 GiB"),
        ("thin.ktx2", huge([64, 64, 0, 0]), "mip 0 has 4 bytes"),
        ("etc.ktx2", Ktx2::flat(147, 4, &[&[0; 8]]).bytes(), "ETC2"),
        ("short.dds", dds(DdsFormat::FourCc(b"DXT5"), [4096, 4096, 0], 1, 0, &[0; 16]), "cut short"),
        ("odd.cube", b"LUT_3D_SIZE 2\n0 0".to_vec(), "line 2"),
    ] {
        let mut project = Project::new();
        project
            .write(name, bytes)
            .material("Skin", &format!("shader: unlit\ntextures: {{ base_color_texture: {name} }}"));
        let found = project.check("Skin.material", 1);
        assert_only(&found, "Skin.material/mat.yaml:2", &[name, words]);
        assert_eq!(found[0]["code"], "bad-file");
    }
}

#[test]
fn no_changed_byte_or_cut_gives_a_texture_whose_pixels_do_not_fit_its_shape() {
    let limits = Limits { image_side: 64, ..Limits::default() };
    for file in examples() {
        assert!(TextureData::decode(&file, true, &limits).is_ok());
        for at in 0..file.len() {
            assert!(TextureData::decode(&file[..at], true, &limits).is_err(), "cut at {at} of {}", file.len());
            for byte in [0, 1, 6, 0x80, 0xff] {
                let changed = [&file[..at], &[byte], &file[at + 1..]].concat();
                match TextureData::decode(&changed, true, &limits) {
                    Ok(texture) => {
                        assert!(!texture.mip(texture.mips - 1).is_empty() && texture.mip(texture.mips).is_empty())
                    }
                    Err(message) => assert_ne!(message, "this texture is damaged", "a panic, with {byte} at {at}"),
                }
            }
        }
    }
}

#[test]
fn a_model_has_a_basis_texture() {
    let mut model = GltfFile::square();
    let view = model.view(&Ktx2::flat(UASTC, 4, &[&uastc([51, 102, 204, 255])]).bytes());
    model.push("images", json!({ "bufferView": view, "mimeType": "image/ktx2" }));
    model.push("textures", json!({ "extensions": { "KHR_texture_basisu": { "source": 0 } } }));
    model.json["materials"][0] = json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } }, "extensions": { "KHR_materials_unlit": {} } });
    model.json["extensionsUsed"] = json!(["KHR_texture_basisu", "KHR_materials_unlit"]);
    model.json["extensionsRequired"] = json!(["KHR_texture_basisu"]);
    let mut project = Project::new();
    project.write("model.glb", model.glb()).entity("model", "gltf: model.glb");
    assert_near(project.render().image.middle(), [0.2, 0.4, 0.8], 0.006);
}

#[test]
fn a_normal_map_of_two_components_is_lit_as_one_of_three() {
    const RG8: u32 = 16;
    let lit = |format, texel: &[u8]| {
        let mut project = Project::new();
        project.write("bump.ktx2", Ktx2::flat(format, 1, &[texel]).bytes());
        project.material("Bumpy", "shader: pbr\ntextures: { normal_texture: bump.ktx2 }");
        project
            .set("lights", "[{ type: directional, direction: [-1, 0, -1] }]")
            .entity("wall", "mesh: quad, material: Bumpy");
        project.render_once("scene.yaml", 0).image.middle()
    };
    assert_near(lit(RG8, &[204, 128]), lit(RGBA8, &[204, 128, 230, 255]), 0.01);
}
