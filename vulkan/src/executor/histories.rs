//! The pairs of images behind a frame's [histories](crate::graph::Declarations::history).

use ash::vk;

use crate::{
    Bind, ImageId, Resources, Result, convert,
    graph::{Declarations, History, ImageInfo, Plan},
};

/// One camera's.
struct Pair {
    name: String,
    camera: String,
    info: ImageInfo,
    /// Every usage that the current image has needed so far.
    usage: vk::ImageUsageFlags,
    current: Option<ImageId>,
    previous: Option<ImageId>,
    /// Whether the newest frame has bound it.
    is_bound: bool,
    is_new: bool,
}

#[derive(Default)]
pub(super) struct Histories {
    pairs: Vec<Pair>,
    /// For the newest frame.
    pub binds: Vec<Bind>,
}

impl Histories {
    /// Swaps the pairs if the last frame was `delivered`, and gives this one the pairs that it declares.
    #[inline]
    pub fn begin(
        &mut self,
        resources: &mut Resources,
        frame: &Declarations,
        plan: &Plan,
        delivered: bool,
    ) -> Result<()> {
        if self.pairs.is_empty() && frame.histories().is_empty() {
            Ok(())
        } else {
            self.turn(resources, frame, plan, delivered)
        }
    }

    #[inline(never)]
    fn turn(&mut self, resources: &mut Resources, frame: &Declarations, plan: &Plan, delivered: bool) -> Result<()> {
        self.binds.clear();
        for pair in &mut self.pairs {
            if std::mem::take(&mut pair.is_bound) && delivered {
                std::mem::swap(&mut pair.current, &mut pair.previous);
            }
        }
        for history in frame.histories() {
            let cameras = if frame.resources()[history.current.index()].per_camera { frame.cameras().len() } else { 1 };
            (0..cameras).try_for_each(|camera| self.bind(resources, frame, plan, history, camera))?;
        }
        for pair in self.pairs.extract_if(.., |pair| !pair.is_bound) {
            [pair.current, pair.previous].into_iter().flatten().for_each(|image| resources.destroy_image(image));
        }
        Ok(())
    }

    fn bind(
        &mut self,
        resources: &mut Resources,
        frame: &Declarations,
        plan: &Plan,
        history: &History,
        camera: usize,
    ) -> Result<()> {
        let Some(physical) = plan.declared(history.current, camera).map(|id| &plan.physicals[id.index()]) else {
            return Ok(());
        };
        let Some(&info) = physical.extent.image() else { return Ok(()) };
        let name = frame.resource_name(history.current);
        let camera_name = physical.camera.map_or("", |camera| frame.camera_name(camera.into()));
        let is_it =
            |pair: &Pair| !pair.is_bound && (&*pair.name, &*pair.camera, pair.info) == (name, camera_name, info);
        let pair = match self.pairs.iter().position(is_it) {
            Some(index) => &mut self.pairs[index],
            None => {
                let (name, camera, (usage, current, previous)) = (name.into(), camera_name.into(), Default::default());
                self.pairs.push_mut(Pair {
                    name,
                    camera,
                    info,
                    usage,
                    current,
                    previous,
                    is_bound: false,
                    is_new: true,
                })
            }
        };

        // The current image holds nothing yet, so it can be replaced by one that allows more.
        pair.usage |= convert::image_usage(info.format, physical.usages);
        let usage = pair.usage;
        let lacking = pair.current.take_if(|id| !resources.image(*id).is_ok_and(|image| image.usage.contains(usage)));
        lacking.into_iter().for_each(|image| resources.destroy_image(image));
        for (resource, image) in [(history.current, &mut pair.current), (history.previous, &mut pair.previous)] {
            let id = image.map_or_else(|| resources.create_image(name, info, usage), Ok)?;
            self.binds.push(Bind::new(resource, *image.insert(id)).camera(camera));
        }
        if let (true, Some(previous)) = (pair.is_new || frame.is_reset(history), pair.previous) {
            resources.clear_image(previous, frame.resources()[history.current.index()].clear)?;
        }
        (pair.is_bound, pair.is_new) = (true, false);
        Ok(())
    }
}
