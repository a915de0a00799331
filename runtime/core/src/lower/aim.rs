//! Works out what a pass with a view of its own sees, for each camera.

use framewright_compiler::{
    graph::{self, Frustum},
    shader::{CameraUniform, Extras},
};
use framewright_vulkan::Descriptor;
use glam::{UVec2, Vec2};

use super::{
    commands::Slot,
    context::{Lowered, Lowering, Subject, Trouble},
    scratch::Sighting,
};
use crate::pass::{Eye, Form, Sight, View};

impl<'a> Lowering<'a> {
    /// Starts to lower a form.
    #[inline]
    pub(super) fn aim(&mut self, Subject { list, form, .. }: Subject<'a>) -> Result<(), Trouble> {
        let aim = &mut self.state.scratch.aim;
        (aim.cameras, aim.extras, aim.is_unique) = (None, Extras::default(), false);
        aim.sightings.clear();
        list.eye(form).map_or(Ok(()), |eye| self.look_from(eye, list.canvas(form), form))
    }

    fn look_from(&mut self, eye: &Eye, canvas: Option<View>, form: &Form) -> Result<(), Trouble> {
        for (camera, _) in self.columns(form) {
            let uniforms @ [now, _] = self.seen_from(eye, canvas, camera)?;
            let frustum =
                Frustum::new(&graph::Camera { size: now.size.as_uvec2().into(), view: now.view, proj: now.proj });
            self.state.scratch.aim.sightings.push(Sighting { uniforms, frustum });
        }
        let [now, before] = [0, 1].map(|when| {
            self.per_camera(form, |this, camera| {
                let uniform = this.state.scratch.aim.sightings[camera].uniforms[when];
                Ok(this.uniform(uniform.as_bytes())?)
            })
        });
        self.state.scratch.aim.cameras = Some([now?, before?]);
        Ok(())
    }

    /// This frame's and the last one's uniforms of an eye that draws into `canvas`, in place of one camera.
    pub(super) fn seen_from(
        &self,
        eye: &Eye,
        canvas: Option<View>,
        camera: usize,
    ) -> Result<[CameraUniform; 2], Trouble> {
        let (cameras, state) = (self.input.cameras, self.input.cameras.states.get(camera));
        let [whole, drawn] = state.map_or([[1, 1]; 2], |state| [state.size, state.render_size]);
        let size_at = |scaled: [u32; 2]| {
            let Some((view, image)) = canvas.as_ref().and_then(|view| Some((view, view.image()?))) else {
                return scaled;
            };
            let info = image.desc.resolve(if image.follows_scale() { scaled } else { whole });
            let [width, height, _] = info.mip_size(view.mip.unwrap_or(0) as u8);
            [width, height]
        };
        // The shape of the picture must not change with the rounding of a render size.
        let (size, [width, height]) = (size_at(drawn), size_at(whole));
        let (now, before, jitter) = match (eye.sight, state) {
            (Sight::Fixed(view, lens), _) => {
                let view = lens.view(view, width as f32 / height as f32, cameras.reversed_depth);
                (view, view, Vec2::ZERO)
            }
            (Sight::Host(index), _) => {
                let view = self.input.scene.views.get(index as usize);
                let view = *view.ok_or_else(|| Trouble::Pass(format!("the scene has no view {index}")))?;
                if CameraUniform::new(view, view, size, Vec2::ZERO).reversed_depth() != cameras.reversed_depth {
                    let why = format!("the depth of view {index} runs the other way from the cameras'");
                    return Err(Trouble::Pass(why));
                }
                (view, view, Vec2::ZERO)
            }
            (Sight::Relative(world), Some(state)) => {
                let [mut now, mut before] = [state.view, state.before().view];
                (now.view, before.view) = (now.view * world, before.view * world);
                (now, before, state.jitter * (UVec2::from(size).as_vec2() / state.uniform.size))
            }
            (Sight::Relative(_), None) => return Err(Trouble::Pass("its view needs a camera".into())),
        };
        Ok([now, before].map(|view| CameraUniform::new(view, before, size, jitter)))
    }

    /// A slot with a descriptor of its own for each camera of a form. Without a device it has none.
    pub(super) fn per_camera(
        &mut self,
        form: &Form,
        mut describe: impl FnMut(&mut Self, usize) -> Result<Descriptor, Trouble>,
    ) -> Result<Slot, Trouble> {
        let (slot, has_device) =
            (Slot::PerCamera(self.out.commands.per_camera.len() as u32), self.store.backend.is_some());
        for (camera, _) in self.columns(form).filter(|_| has_device) {
            let descriptor = describe(self, camera)?;
            self.out.commands.per_camera.push(descriptor);
        }
        Ok(slot)
    }

    /// Ends the lowering of a form, with what is the same for every kind.
    #[inline]
    pub(super) fn adapt(
        &mut self,
        Subject { form, .. }: Subject<'a>,
        mut lowered: Lowered,
    ) -> Result<Lowered, Trouble> {
        self.match_depth_samples(form)?;
        lowered.is_shared &= !self.state.scratch.aim.is_unique;
        // The proof knows only the cameras' own uniforms.
        if form.view.is_some() && self.shader(form.shader).is_ok_and(|(_, shader)| shader.reads_camera()) {
            lowered.proof = None;
        }
        Ok(lowered)
    }
}
