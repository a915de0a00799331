//! Each sample's own scene, from both of its cameras.

use image::{GenericImage, GenericImageView, Rgb, RgbImage};

use crate::{
    copy,
    harness::{Frame, Picture, Project, list},
    repository,
};

const WIDTH: u32 = 128;
const HEIGHT: u32 = 72;
/// Drivers may differ by this many of 255 levels anywhere,
const LEVELS: u8 = 6;
/// and by more in this many pixels, where an edge falls on a pixel's centre.
const STRAYS: usize = 40;

/// A project that holds a copy of every sample, with this one's shadow map and cameras made small.
fn samples(sample: &str) -> Project {
    let mut project = Project::new();
    for folder in repository("samples").read_dir().unwrap().map(Result::unwrap) {
        if folder.path().join("scene.yaml").exists() {
            copy(&mut project, &folder.path(), folder.file_name().to_str().unwrap());
        }
    }
    let file = format!("{sample}/scene.yaml");
    let scene = project.read(&file).replace(", size: [320, 180]", "");
    project.write(&file, scene + "shadowSize: 256\n");
    project
}

/// The picture in 8 bits, with a gamma of 2.
fn encode(Picture(image): &Picture) -> RgbImage {
    assert_eq!(image.dimensions(), (WIDTH, HEIGHT));
    assert!(image.iter().all(|value| value.is_finite()));
    RgbImage::from_fn(WIDTH, HEIGHT, |x, y| Rgb([0, 1, 2].map(|at| (image[(x, y)][at].sqrt() * 255.0).round() as u8)))
}

/// How many pixels differ from those of the golden picture, which has the cameras' views side by side.
fn strays(sample: &str, camera: usize, frame: &Frame) -> usize {
    let golden = image::open(repository(&format!("runtime/cli/tests/samples/golden/{sample}.png"))).unwrap().to_rgb8();
    let golden = golden.view(WIDTH * camera as u32, 0, WIDTH, HEIGHT).to_image();
    let differ = |(a, b): &(&Rgb<u8>, &Rgb<u8>)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > LEVELS);
    encode(&frame.image).pixels().zip(golden.pixels()).filter(differ).count()
}

/// The status of each pass that a feature enqueued, for all cameras.
fn statuses(frame: &Frame) -> Vec<&str> {
    let lists = list(&frame.dump["cameras"]).iter().chain([&frame.dump["once"]]);
    let passes = lists.flat_map(|camera| list(&camera["passes"])).filter(|pass| !pass["feature"].is_null());
    passes.map(|pass| pass["status"].as_str().unwrap()).collect()
}

fn arguments(sample: &str) -> String {
    format!("{sample}/scene.yaml --size {WIDTH}x{HEIGHT} --frames 3 --channel display")
}

/// Checks that the sample is lint-clean, and that each camera matches both the reference and the golden picture.
fn draw(project: &Project, sample: &str, second_camera: &str) {
    project.run_without_gpu(&format!("check {sample} --deny-warnings"), 0);
    let frames =
        ["main", second_camera].map(|it| project.render_both(&format!("{} --camera {it}", arguments(sample)), 0));
    if std::env::var_os("BLESS").is_some() {
        let mut golden = RgbImage::new(WIDTH * 2, HEIGHT);
        frames.iter().zip([0, WIDTH]).for_each(|(frame, x)| golden.copy_from(&encode(&frame.image), x, 0).unwrap());
        golden.save(repository(&format!("runtime/cli/tests/samples/golden/{sample}.png"))).unwrap();
    }
    for (camera, frame) in frames.iter().enumerate() {
        assert_eq!(list(&frame.dump["diagnostics"]).len(), 0);
        assert!(statuses(frame).contains(&"ran"));
        let strays = strays(sample, camera, frame);
        assert!(strays <= STRAYS, "{strays} pixels of camera {camera} differ from the golden picture");
    }
}

/// Also draws the sample in a single pixel, and at zero strength, where its passes must have just these statuses.
fn prove(sample: &str, feature: &str, second_camera: &str, at_zero: &[&str]) {
    let mut project = samples(sample);
    draw(&project, sample, second_camera);

    let dot = project.render_both(&format!("{sample}/scene.yaml --size 1x1 --channel display"), 0);
    assert!(dot.image.middle().iter().all(|value| value.is_finite()));

    let off =
        format!("return {{ setup = function() renderer.feature.configure('{feature}', {{ strength = 0 }}) end }}");
    project.write(&format!("{sample}/Off.renderFeature/init.luau"), off);
    let frame = project.render_once(&format!("{} --feature {sample}/Off.renderFeature", arguments(sample)), 0);
    let mut found = statuses(&frame);
    found.sort_unstable();
    found.dedup();
    assert_eq!(found, at_zero);
    let strays = strays(sample, 0, &frame);
    assert!(strays > 4 * STRAYS, "without the effect, only {strays} pixels differ from the golden picture");
}

macro_rules! samples {
    ($($test:ident: $sample:literal, $feature:literal, $camera:literal, $at_zero:expr;)+) => {
        $(#[test] fn $test() { prove($sample, $feature, $camera, &$at_zero) })+
    };
}

samples! {
    outline: "outline", "Outline", "plan", [];
    jump_flood: "jump-flood", "JumpFlood", "plan", ["idle", "unused"];
    decals: "decals", "Decals", "plan", ["idle", "offscreen"];
    bloom: "bloom", "Bloom", "side", ["idle", "unused"];
    ambient_occlusion: "ambient-occlusion", "AmbientOcclusion", "plan", ["idle", "unused"];
    reflections: "reflections", "Reflections", "side", ["idle", "unused"];
    taa: "taa", "TemporalAA", "side", [];
    auto_exposure: "auto-exposure", "AutoExposure", "outside", [];
    volumes: "volumes", "Volumes", "above", ["idle"];
    particles: "particles", "Particles", "plan", [];
    mirror: "mirror", "Mirror", "side", [];
    glass: "glass", "Glass", "side", [];
    upscaler: "upscaler", "Upscaler", "side", [];
    post: "post", "Post", "side", ["idle", "unused"];
}

#[test]
fn demo() {
    draw(&samples("demo"), "demo", "plan");
}
