use framewright_schema::{Format, Limits};
use image::{ImageFormat, Rgb32FImage, RgbImage};

use super::{Bench, assert_each_fails, encoded, floats, png};
use crate::{
    assets::{ImageKind, TextureData},
    pass::Source,
};

#[test]
fn mips_average_light_and_not_its_encoding() {
    let stripes = png(2, 1, |x, _| [255 * x as u8; 4]);
    let mean = |srgb| TextureData::decode(&stripes, srgb, &Limits::default()).unwrap().mip(1).to_vec();
    assert_eq!([mean(true), mean(false)], [[188, 188, 188, 128], [128; 4]]);
}

#[test]
fn mips_of_odd_sizes_lose_no_texel() {
    let values: Vec<f32> = (0..45).map(|index| if index == 44 { 45.0 } else { 0.0 }).collect();
    let volume = TextureData::from_floats(Format::R32Float, [5, 3, 3], ImageKind::D3, &values).unwrap().with_mips();
    assert_eq!((volume.mips, volume.mip_size(1)), (3, [2, 1, 1]));
    assert!((floats(volume.mip(2))[0] - 1.0).abs() < 1e-6);
    let layers = TextureData { kind: ImageKind::Array, mips: 1, pixels: volume.mip(0).to_vec(), ..volume }.with_mips();
    assert_eq!(floats(layers.mip(2)).iter().map(|mean| mean.round()).collect::<Vec<_>>(), [0.0, 0.0, 3.0]);
}

#[test]
fn every_kind_of_file_decodes_and_is_refused_when_cut_short() {
    let bright = Rgb32FImage::from_pixel(16, 16, [4.0, 0.5, 1e9].into());
    let noisy = RgbImage::from_fn(16, 16, |x, y| [(x * 37 + y * 91) as u8; 3].into());
    for (bytes, format) in [
        (encoded(bright.clone().into(), ImageFormat::Hdr), Format::Rgba16Float),
        (encoded(bright.into(), ImageFormat::OpenExr), Format::Rgba16Float),
        (encoded(noisy.clone().into(), ImageFormat::Jpeg), Format::Rgba8UnormSrgb),
        (encoded(noisy.into(), ImageFormat::Png), Format::Rgba8UnormSrgb),
    ] {
        let whole = TextureData::decode(&bytes, true, &Limits::default()).unwrap();
        assert_eq!((whole.format, whole.mips), (format, 5));
        assert!(format != Format::Rgba16Float || whole.mip(4)[4..6] == half::f16::MAX.to_le_bytes());
        for length in [0, 3, bytes.len() / 2, bytes.len() - 20] {
            assert!(TextureData::decode(&bytes[..length], true, &Limits::default()).is_err());
        }
    }
    let small = Limits { image_side: 4, ..Limits::default() };
    assert!(TextureData::decode(&png(5, 1, |_, _| [0; 4]), true, &small).unwrap_err().contains("4 pixels a side"));
}

#[test]
fn a_destroyed_texture_lasts_until_the_next_frame() {
    let mut bench = Bench::rendering(
        "if ctx.frame == 0 then
            local made = renderer.texture.create { size = { 2, 1 }, format = 'r8unorm', pixels = buffer.fromstring('ab'), mips = true }
            copy { inputs = { source = made } }
            assert(renderer.texture.destroy(made) and typeof(made) == 'Texture')
        end",
    );
    let (list, pass) = bench.assert_clean().form(0);
    let Source::Texture(id) = list.textures(pass)[0].source else { panic!("expected a texture") };
    assert_eq!(bench.runtime.assets.texture(id).unwrap().data.mip(0), b"ab");
    assert_eq!(bench.step().runtime.assets.take_dropped_textures(), [id]);
}

#[test]
fn pixels_must_fit_the_size() {
    let cases = [
        ("create { size = { 2, 1 }, pixels = { 1, 1, 1, 1 } }", "take 8 numbers"),
        ("create { size = { 1, 1, 2 }, pixels = buffer.create(8) }", "takes 16 bytes"),
        ("create { size = { 99999, 1 }, pixels = {} }", "1 to 16384"),
        ("create { size = { 1, 1 } }", "`pixels` is missing"),
        ("create { size = { 1, 1 }, format = 'rgb9e5ufloat', pixels = { 1, 1, 1 } }", "use one of"),
    ];
    assert_each_fails(Bench::rendering, "local create = renderer.texture.create", &cases);
}
