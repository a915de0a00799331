//! However a random frame is compiled, its texels are those of the plain one.

use framewright_schema::Blend;
use framewright_vulkan::{graph::*, *};

use crate::{rig::*, workloads::*};

const REPLACE: u64 = 0;
const BLEND: u64 = 1;
const STORE: u64 = 2;
const COUNT: u64 = 3;

pub fn random_frame(rig: &mut Rig, seed: u64) -> Frame {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut frame = Frame::new(6);
    if random.bool() {
        frame.camera(4);
    }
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
        let (kind, target, tag) = match random.u8(..7) {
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

/// What the passes of a random frame run, by their tags.
pub struct Pipelines([Pipeline; 4]);

impl Pipelines {
    pub fn new(rig: &Rig) -> Self {
        Self([
            rig.pipeline("mix_drawn", SAMPLED, Blend::Replace, None),
            rig.pipeline("mix_drawn", SAMPLED, Blend::Alpha, None),
            rig.compute("mix_stored", &[vk::DescriptorType::SAMPLED_IMAGE, vk::DescriptorType::STORAGE_IMAGE]),
            rig.compute("count", STORAGE),
        ])
    }

    pub fn record(&self, pass: &mut PassContext) -> Result<()> {
        let pipeline = &self.0[pass.tag as usize];
        let paint = Paint { rounds: 0x0123_4567 + pass.pass.0, ..Paint::grey((pass.pass.0 * 37) as u8) };
        pass.bind(pipeline);
        match (pass.tag, pass.extent(0)?) {
            (STORE, Extent::Image(info)) => {
                paint.push(pass, &[1, 0]).and(pass.dispatch(info.mip_size(pass.binding(0)?.range.mip)))
            }
            (COUNT, _) => paint.push(pass, &[0]).and(pass.dispatch([20, 1, 1])),
            _ => paint.draw(pass, pipeline, &[1]),
        }
    }
}

#[test]
fn optimised_shuffled_poisoned_and_timed_frames_equal_the_reference() {
    let mut rig = Rig::new();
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
