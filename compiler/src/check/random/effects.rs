//! Random passes of the kinds that post effects lower to.

use framewright_schema::Format;
use glam::Vec3;

use super::maker::Maker;
use crate::graph::{Aabb, ImageDesc, ImageKind, PassId, Resource, ResourceId, Scope, Usage, Use};

impl Maker {
    fn effect(&mut self, uses: impl IntoIterator<Item = Use>) -> PassId {
        self.frame.graphics(&format!("p{}", self.frame.passes().len())).pixelwise(1).uses_all(uses).id()
    }

    /// Passes that each read the one before at their own pixel, as one draw.
    pub fn fused_run(&mut self) {
        let outer = self.a_use(Scope::EachCamera, Usage::Sampled, &[]);
        let image = Resource::image(ImageDesc::scaled(Format::Rgba16Float, 1.0));
        let (mut run, mut last) = (Vec::new(), None);
        for _ in 0..self.rng.u8(2..5) {
            let target = self.frame.resource(&format!("r{}", self.frame.resources().len()), image);
            let before = last.replace(target);
            self.private.extend(before);
            let input = before.map(|before| Use::sampled(before).within(0)).or(outer);
            run.push(self.effect([Use::color(target).overwrite()].into_iter().chain(input)));
        }
        self.frame.fuse(&run, last.map(|last| Use::color(last).overwrite()).into_iter().chain(outer));
    }

    /// Passes that each read an image and overwrite it.
    pub fn effects_in_place(&mut self) {
        let Some(image) = self.flat_image() else { return };
        for _ in 0..self.rng.u8(1..4) {
            let reach = self.pick(&[Use::ANYWHERE, 0, 2]);
            self.effect([Use::color(image).overwrite(), Use::sampled(image).within(reach)]);
        }
    }

    /// Small passes that fill an image, and one that shows a part of it.
    pub fn decal_of_decals(&mut self) {
        let Some(target) = self.flat_image() else { return };
        let image = Resource::image(ImageDesc::scaled(Format::Rgba16Float, self.pick(&[1.0, 0.5])));
        let marks = self.frame.resource(&format!("r{}", self.frame.resources().len()), image);
        let shown = [Use::color(target), Use::sampled(marks).within(self.pick(&[0, 1]))];
        for uses in [&[Use::color(marks)][..], &[Use::color(marks)], &shown] {
            let centre = self.point(3.0) - 7.0 * Vec3::Z;
            let pass = self.frame.graphics(&format!("p{}", self.frame.passes().len())).pixelwise(1);
            pass.uses_all(uses.iter().copied()).bounds(Aabb { min: centre - 0.5, max: centre + 0.5 });
        }
    }

    /// One that can be drawn to and sampled.
    fn flat_image(&mut self) -> Option<ResourceId> {
        let mut images = self.candidates(Scope::EachCamera, Usage::Color);
        let can_be_read = self.candidates(Scope::EachCamera, Usage::Sampled);
        images.retain(|id| can_be_read.contains(id) && self.image(*id).is_some_and(|it| it.kind == ImageKind::D2));
        self.rng.choice(images)
    }

    /// Lets a few imports end the frame undefined.
    pub fn give_up_imports(&mut self) {
        for resource in (0..self.frame.resources().len() as u32).map(ResourceId) {
            let is_history = self.frame.histories().iter().any(|it| [it.current, it.previous].contains(&resource));
            if self.frame.resources()[resource.index()].import.is_some() && !is_history && self.one_in(12) {
                let cameras = self.rng.u64(..);
                self.frame.set_unwanted(resource, cameras);
            }
        }
    }
}
