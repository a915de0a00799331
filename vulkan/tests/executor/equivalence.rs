//! However a random frame is compiled, its texels are those of the plain one.

use framewright_schema::{Blend, Filter};
use framewright_vulkan::{graph::*, *};

use crate::{
    native::{ADDED, drawing, glsl, native_rig},
    rig::*,
    workloads::*,
};

const REPLACE: u64 = 0;
const BLEND: u64 = 1;
const STORE: u64 = 2;
const COUNT: u64 = 3;
const SAMPLES: u64 = 4;
const VIEWS: u64 = 5;
const ALBEDO: u64 = 6;
const LIGHT: u64 = 7;
const SCALE_UP: u64 = 8;

pub fn random_frame(rig: &mut Rig, seed: u64) -> Frame {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut frame = Frame::new(6);
    if random.bool() {
        frame.camera(4);
    }
    frame.graph.set_render_size(0, [random.u32(1..=6), random.u32(1..=6)]);
    let images = [(); 6].map(|()| {
        let desc = ImageDesc {
            mips: random.u8(1..=2),
            layers: random.u16(1..=2),
            ..ImageDesc::fixed(RGBA, [random.u32(2..6), 4])
        };
        let image = Resource::image(desc).cleared_to(ClearValue::color(Paint::grey(random.u8(..)).color));
        (frame.graph.resource("image", if random.u8(..4) == 0 { image.frame_wide() } else { image }), desc)
    });
    let buffers = [(); 2].map(|()| frame.graph.resource("buffer", Resource::buffer(80)));
    let pick = |random: &mut fastrand::Rng, usage| {
        let (image, desc) = random.choice(images).unwrap();
        Use::new(image, usage).mip(random.u8(..desc.mips)).layer(random.u16(..desc.layers))
    };
    for _ in 0..random.usize(4..24) {
        let (source, buffer) = (pick(&mut random, Usage::Sampled), random.choice(buffers).unwrap());
        let (kind, target, tag) = match random.u8(..9) {
            7 | 8 => {
                let target = pick(&mut random, Usage::Color);
                native_passes(&mut frame, &mut random, rig.device.features(), target, source);
                continue;
            }
            0 => (PassKind::Graphics, pick(&mut random, Usage::Color).overwrite(), REPLACE),
            1 => (PassKind::Graphics, pick(&mut random, Usage::Color).clear(), BLEND),
            2 | 3 => (PassKind::Graphics, pick(&mut random, Usage::Color), BLEND),
            4 => (PassKind::Compute, pick(&mut random, Usage::StorageWrite).overwrite(), STORE),
            5 => (PassKind::Compute, Use::new(buffer, Usage::StorageWrite), COUNT),
            _ => {
                let queue = random.choice(Queue::ALL).unwrap();
                frame.copy_on(queue, Use::new(buffer, Usage::TransferRead), pick(&mut random, Usage::TransferWrite));
                continue;
            }
        };
        for _ in 0..random.u8(1..=2) {
            let queue = if kind == PassKind::Compute && random.bool() { Queue::Compute } else { Queue::Graphics };
            frame.graph.pass("random", kind).uses(target).uses(source).cameras(random.u64(1..=3)).queue(queue).tag(tag);
        }
    }
    for _ in 0..2 {
        let (image, desc) = random.choice(images).unwrap();
        rig.read(&mut frame, image, desc.resolve([1, 1]).texel_bytes());
    }
    rig.read(&mut frame, buffers[0], 80);
    frame
}

/// Draws to `target` by way of something that only native passes have.
fn native_passes(frame: &mut Frame, random: &mut fastrand::Rng, features: Features, target: Use, source: Use) {
    let extent = frame.graph.resources()[target.resource.index()].resolve([1, 1]);
    let [width, height, _] = extent.image().unwrap().mip_size(target.range.mip);
    let flat = ImageDesc::fixed(RGBA, [width, height]);
    let mut image = |desc| frame.graph.resource("native", Resource::image(desc));
    let copied = |used: Use, usage| Use { usage, ..used };
    match random.u8(..5) {
        0 => {
            let samples = Use::color(image(flat.multisampled(4)));
            let resolved = if target.range == Subresources::FIRST { target.resource } else { image(flat) };
            frame.graph.graphics("samples").uses(samples).uses(source).tag(SAMPLES);
            frame.graph.graphics("resolve").uses(samples).uses(Use::resolve(resolved)).uses(source).tag(SAMPLES);
            frame.graph.graphics("resolved").uses(target).uses(Use::sampled(resolved).mip(0).layer(0)).tag(BLEND);
        }
        1 if features.contains(Features::MULTIVIEW) => {
            let eyes = Use::color(image(ImageDesc { layers: 2, ..flat }));
            frame.graph.graphics("views").uses(eyes.layers(0, 2)).uses(source).multiview().tag(VIEWS);
            frame.graph.graphics("one view").uses(target).uses(Use::sampled(eyes.resource).layer(1)).tag(BLEND);
        }
        2 if features.contains(Features::LOCAL_READ) => {
            let albedo = image(flat);
            frame.graph.graphics("albedo").uses(Use::color(albedo)).uses(target).uses(source).tag(ALBEDO);
            frame.graph.graphics("light").uses(Use::input(albedo)).uses(target).tag(LIGHT);
        }
        3 => {
            let volume =
                Use::color(image(ImageDesc { size: Size::Fixed([width, height, 3]), kind: ImageKind::D3, ..flat }));
            let bytes = frame.graph.resource("texels", Resource::buffer((width * height * 3 * 4).into()));
            frame.graph.graphics("slice").uses(volume.layer(random.u16(..2))).uses(source).tag(BLEND);
            frame.copy(copied(volume, Usage::TransferRead), Use::new(bytes, Usage::TransferWrite));
            frame.copy(Use::new(bytes, Usage::TransferRead), copied(target, Usage::TransferWrite));
        }
        _ => {
            let small = Use::color(image(ImageDesc::dynamic(RGBA, 1.0)));
            frame.graph.graphics("small").uses(small).uses(source).tag(BLEND);
            let ends = [copied(small, Usage::TransferRead), copied(target, Usage::TransferWrite).overwrite()];
            frame.graph.transfer("scale up").uses_all(ends).tag(SCALE_UP);
        }
    }
}

/// What the passes of a random frame run, by their tags, where the device can.
pub struct Pipelines([Option<Pipeline>; 8]);

impl Pipelines {
    pub fn new(rig: &Rig) -> Self {
        let (mix, plain) = (spirv("mix_drawn"), GraphicsDesc { colors: ADDED, ..Default::default() });
        let unwritten = ColorTarget { write: false, ..ADDED[0] };
        let input = [vk::DescriptorType::INPUT_ATTACHMENT];
        let has_inputs = rig.device.features().contains(Features::LOCAL_READ);
        Self([
            Some(rig.pipeline("mix_drawn", SAMPLED, Blend::Replace, None)),
            Some(rig.pipeline("mix_drawn", SAMPLED, Blend::Alpha, None)),
            Some(rig.compute("mix_stored", &[vk::DescriptorType::SAMPLED_IMAGE, vk::DescriptorType::STORAGE_IMAGE])),
            Some(rig.compute("count", STORAGE)),
            drawing(rig, &mix, SAMPLED, GraphicsDesc { samples: 4, ..plain }).ok(),
            drawing(rig, &mix, SAMPLED, GraphicsDesc { views: 2, ..plain }).ok(),
            has_inputs.then(|| {
                drawing(rig, &mix, SAMPLED, GraphicsDesc { colors: &[ADDED[0], unwritten], ..plain }).unwrap()
            }),
            has_inputs.then(|| {
                drawing(rig, &glsl("LIGHT", "frag"), &input, GraphicsDesc { colors: &[unwritten, ADDED[0]], ..plain })
                    .unwrap()
            }),
        ])
    }

    pub fn record(&self, pass: &mut PassContext) -> Result<()> {
        if pass.tag == SCALE_UP {
            return pass.blit(0, 1, Filter::Nearest);
        }
        let pipeline = self.0[pass.tag as usize].as_ref().unwrap();
        let paint = Paint { rounds: 0x0123_4567 + pass.pass.0, ..Paint::grey((pass.pass.0 * 37) as u8) };
        pass.bind(pipeline);
        match (pass.tag, pass.extent(0)?) {
            (STORE, Extent::Image(info)) => {
                paint.push(pass, &[1, 0]).and(pass.dispatch(info.mip_size(pass.binding(0)?.range.mip)))
            }
            (COUNT, _) => paint.push(pass, &[0]).and(pass.dispatch([20, 1, 1])),
            (LIGHT, _) => paint.draw(pass, pipeline, &[0]),
            _ => paint.draw(pass, pipeline, &[pass.use_count() - 1]),
        }
    }
}

#[test]
fn optimised_shuffled_poisoned_and_timed_frames_equal_the_reference() {
    let mut rig = native_rig(Features::empty());
    let pipelines = Pipelines::new(&rig);
    let record = |pass: &mut PassContext| pipelines.record(pass);
    let seeds = std::env::var("FRAMEWRIGHT_SEEDS").map_or(24, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let (frame, plain) = (random_frame(&mut rig, seed), Options::default());
        rig.compiler.options = Options { reference: true, ..plain };
        let expected = rig.run(&frame, record);
        for (options, time) in
            [(plain, true), (plain, false), (Options { shuffle: Some(seed), poison: true, ..plain }, false)]
        {
            (rig.compiler.options, rig.executor.queries.time) = (options, time);
            assert_eq!(rig.run(&frame, record), expected, "seed {seed}, {options:?}");
            assert_eq!(rig.gpu.messages().take(), [""; 0], "seed {seed}, {options:?}");
        }
        for bind in frame.binds {
            let Target::Readback(id) = bind.target else { continue };
            rig.executor.resources.destroy_readback(id);
        }
    }
}
