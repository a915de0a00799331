//! Frames that several tests run, each with its right answer.

use framewright_schema::{Blend, Filter, Wrap};
use framewright_vulkan::{graph::*, *};
use glam::Vec3;

use crate::rig::*;

pub const SAMPLED: &[vk::DescriptorType] = &[vk::DescriptorType::SAMPLED_IMAGE];
pub const STORAGE: &[vk::DescriptorType] = &[vk::DescriptorType::STORAGE_BUFFER];

/// Passes that each sample the image before, and gives the last image.
pub fn chain(frame: &mut Frame, passes: usize) -> ResourceId {
    (0..passes).fold(frame.image(RGBA), |source, _| {
        let target = frame.image(RGBA);
        frame.graph.graphics("link").uses(Use::color(target).overwrite()).uses(Use::sampled(source));
        target
    })
}

/// Decals on a 16-pixel camera. Each is bounded to the 2×2 pixels at (n, n), where n is its tag.
pub fn decals(frame: &mut Frame, target: ResourceId, places: &[u8]) {
    places.iter().for_each(|&place| _ = decal_at(frame, target, place));
}

pub fn decal_at(frame: &mut Frame, target: ResourceId, place: u8) -> PassBuilder<'_> {
    let edge = f32::from(place) / 8.0 - 1.0;
    let bounds = Aabb { min: Vec3::new(edge, -edge - 0.25, -2.0), max: Vec3::new(edge + 0.25, -edge, -1.0) };
    frame.graph.graphics("decal").uses(Use::color(target)).bounds(bounds).tag(place.into())
}

pub fn draw_decal(pass: &mut PassContext, pipeline: &Pipeline) -> Result<()> {
    let (low, high) = (pass.tag as f32, pass.tag as f32 + 2.0);
    Paint { color: [low, low, high, high], depth: 10.0 / 255.0, ..Paint::default() }.draw(pass, pipeline, &[])
}

pub fn expected_decals(places: &[u8]) -> Vec<u8> {
    let covering =
        |x: u8, y: u8| places.iter().filter(|&&n| (n..n + 2).contains(&x) && (n..n + 2).contains(&y)).count();
    (0..=255).map(|pixel| 10 * covering(pixel % 16, pixel / 16) as u8).collect()
}

/// A frame with every kind of object: an uploaded texture and buffer, transients of both kinds, pipelines, a sampler,
/// queries and readbacks. Its set-up can fail anywhere and be called again.
#[derive(Default)]
pub struct Everything {
    add: Option<Pipeline>,
    count: Option<Pipeline>,
    texture: Option<ImageId>,
    buffer: Option<BufferId>,
    frame: Option<Frame>,
}

fn once<T>(slot: &mut Option<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    if slot.is_none() {
        *slot = Some(make()?);
    }
    Ok(slot.as_ref().unwrap())
}

impl Everything {
    pub fn submit(&mut self, rig: &mut Rig) -> Result<u64> {
        let desc = ImageDesc::fixed(RGBA, [1, 1]);
        let add = once(&mut self.add, || try_pipeline(&rig.device, "add", SAMPLED, Blend::Replace, None))?;
        let count = once(&mut self.count, || try_compute(&rig.device, "count", STORAGE))?;
        let resources = &mut rig.executor.resources;
        let texture =
            *once(&mut self.texture, || resources.create_image("texture", desc.resolve([1, 1]), Default::default()))?;
        let buffer = *once(&mut self.buffer, || resources.create_buffer("buffer", 8))?;
        if self.frame.is_none() {
            resources.upload_image(texture, &[40; 4])?;
            resources.write_buffer(buffer, 4, &7u32.to_ne_bytes())?;
        }
        let frame = self.frame.get_or_insert_with(|| {
            let mut frame = Frame::new(2);
            let (texture, image) = (frame.owned(desc, texture), frame.image(RGBA));
            let buffer = frame.import(Resource::buffer(8), State::UNDEFINED, State::UNDEFINED, buffer);
            let bins = frame.graph.resource("bins", Resource::buffer(8));
            frame.copy(Use::new(buffer, Usage::TransferRead), Use::new(bins, Usage::TransferWrite));
            frame.graph.graphics("add").uses(Use::color(image).overwrite()).uses(Use::sampled(texture));
            frame.graph.compute("count").uses(Use::new(bins, Usage::StorageWrite)).tag(1);
            rig.read(&mut frame, image, 16);
            rig.read(&mut frame, bins, 8);
            frame
        });
        rig.executor.queries = Queries { time: true, samples: true };
        rig.submit(frame, |pass| {
            pass.resources.sampler(SamplerDesc::new(Filter::Linear, Wrap::Clamp))?;
            if pass.tag == 0 {
                pass.count_samples();
                return Paint::grey(2).draw(pass, add, &[1]);
            }
            pass.bind(count);
            Paint { rounds: 100, ..Paint::default() }.push(pass, &[0])?;
            pass.dispatch([2, 1, 1])
        })
    }

    pub fn check(&self, rig: &mut Rig) {
        let results = rig.results(self.frame.as_ref().unwrap());
        assert_eq!((reds(&results[0]), words(&results[1])), (vec![42; 4], vec![100, 108]));
        let measured = rig.executor.measurements().unwrap().unwrap();
        assert_eq!(measured.passes.iter().filter_map(|pass| pass.samples).collect::<Vec<_>>(), [4]);
    }

    pub fn run(rig: &mut Rig) {
        let mut everything = Self::default();
        everything.submit(rig).unwrap();
        everything.check(rig);
    }
}
