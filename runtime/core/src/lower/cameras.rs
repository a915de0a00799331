//! What the renderer remembers of each camera, and this frame's uniforms for it.
//!
//! A host lists its cameras afresh in each frame, so they are matched with the last frame's by name. One that is found
//! keeps its previous view, for motion, and its history targets, unless it was resized or reset.

use framewright_compiler::{
    graph::{self, Aabb, CameraMask, Declarations, Frustum},
    shader::{CameraUniform, FrameUniform, View},
};
use glam::{Mat4, Vec2, Vec3};

use crate::{
    Error,
    host::{Camera, ChannelImages, Clock, Scene},
    pass::frame::CameraInfo,
};

/// Stays the same while a camera is in every frame, so it can key that camera's resources.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct CameraKey(u64);

pub(crate) struct CameraState {
    name: String,
    pub key: CameraKey,
    /// Rises whenever its history is void.
    pub epoch: u64,
    pub size: [u32; 2],
    /// The view of the last frame that was recorded.
    previous: Option<View>,
    /// What that was before this frame.
    earlier: Option<View>,
    view: View,
    images: ChannelImages,
    /// Whether the host has asked for the next frame to be its first.
    reset: bool,
    pub jitter: Vec2,
    pub uniform: CameraUniform,
    pub previous_uniform: CameraUniform,
    pub frustum: Frustum,
}

impl CameraState {
    pub fn view_matrix(&self) -> Mat4 {
        self.view.view
    }
}

#[derive(Default)]
pub(crate) struct Cameras {
    /// In this frame's order.
    pub states: Vec<CameraState>,
    spare: Vec<CameraState>,
    keys: u64,
    pub reversed_depth: bool,
    pub frame: FrameUniform,
    pub previous_frame: FrameUniform,
    recorded_frame: Option<FrameUniform>,
    earlier_frame: Option<FrameUniform>,
}

impl Cameras {
    pub fn reset(&mut self, name: &str) {
        self.states.iter_mut().filter(|state| state.name == name).for_each(|state| state.reset = true);
    }

    /// Whether these are the cameras that this frame was begun with.
    pub fn are(&self, cameras: &[Camera]) -> bool {
        let same = |(state, camera): (&CameraState, &Camera)| {
            (&state.name, state.size, &state.images) == (&camera.name, camera.size, &camera.images)
                && (state.view.view, state.view.proj) == (camera.view, camera.proj)
        };
        self.states.len() == cameras.len() && self.states.iter().zip(cameras).all(same)
    }

    /// Those of `cameras` whose rays may meet a box. The graph finds it offscreen for all the others.
    #[inline(always)]
    pub fn seeing(&self, bounds: &Aabb, cameras: CameraMask) -> CameraMask {
        let mut seeing = 0;
        for (index, state) in self.states.iter().enumerate() {
            seeing |= CameraMask::from(cameras >> index & 1 != 0 && state.frustum.may_meet(bounds)) << index;
        }
        seeing
    }

    /// One bit for each camera.
    pub fn all(&self) -> CameraMask {
        CameraMask::MAX.unbounded_shr(CameraMask::BITS - self.states.len() as u32)
    }

    /// Moves on to this frame's cameras, and declares them. `jitter` gives what features ask for a camera.
    pub fn advance(
        &mut self,
        scene: &Scene,
        clock: Clock,
        jitter: impl Fn(usize) -> [f32; 2],
        graph: &mut Declarations,
    ) -> Result<(), Error> {
        let time = clock.time as f32;
        let prev_time = self.recorded_frame.map_or(time, |frame| frame.time);
        self.frame = FrameUniform { time, delta: clock.delta as f32, index: clock.index as u32, prev_time };
        self.previous_frame = self.recorded_frame.unwrap_or(self.frame);

        std::mem::swap(&mut self.states, &mut self.spare);
        for (index, camera) in scene.cameras.iter().enumerate() {
            let jitter = camera.jitter.unwrap_or_else(|| jitter(index).into());
            let (state, declared) = self.advance_one(camera, jitter);
            graph.camera(&camera.name, declared);
            self.states.push(state);
        }
        self.spare.clear();

        self.reversed_depth = self.states.first().is_none_or(|first| first.uniform.reversed_depth());
        match self.states.iter().find(|state| state.uniform.reversed_depth() != self.reversed_depth) {
            Some(odd) => Err(Error::invalid(format!(
                "the depth of camera `{}` runs the other way from the first camera's; give them all one direction",
                odd.name
            ))),
            None => Ok(()),
        }
    }

    fn advance_one(&mut self, camera: &Camera, jitter: Vec2) -> (CameraState, graph::Camera) {
        let known = self.spare.iter().position(|state| state.name == camera.name);
        let (name, key, epoch, previous) = match known.map(|index| self.spare.swap_remove(index)) {
            Some(old) if old.size == camera.size && !old.reset => (old.name, old.key, old.epoch, old.previous),
            Some(old) => (old.name, old.key, old.epoch + 1, None),
            None => {
                self.keys += 1;
                (camera.name.clone(), CameraKey(self.keys), 0, None)
            }
        };
        let (view, size) = (View { view: camera.view, proj: camera.proj }, camera.size);
        let before = previous.unwrap_or(view);
        let mut uniform = CameraUniform::new(view, before, size, jitter);
        uniform.position = camera.position.unwrap_or(uniform.position);
        let previous_uniform = CameraUniform::new(before, before, size, jitter);
        let declared = graph::Camera { size, view: camera.view, proj: uniform.proj };
        let frustum = Frustum::new(&declared);
        let state = CameraState {
            name,
            key,
            epoch,
            size,
            previous,
            earlier: previous,
            view,
            images: camera.images.clone(),
            reset: false,
            jitter,
            uniform,
            previous_uniform,
            frustum,
        };
        (state, declared)
    }

    /// Makes this frame the previous one. A frame that fails is never that.
    pub fn commit(&mut self) {
        self.earlier_frame = self.recorded_frame.replace(self.frame);
        self.states.iter_mut().for_each(|state| state.previous = Some(state.view));
    }

    /// Undoes [`Cameras::commit`].
    pub fn roll_back(&mut self) {
        self.recorded_frame = self.earlier_frame;
        self.states.iter_mut().for_each(|state| state.previous = state.earlier);
    }
}

/// Refuses cameras that no frame can be drawn from.
pub(crate) fn validate(cameras: &[Camera], longest_side: u32) -> Result<(), Error> {
    if cameras.len() > graph::MAX_CAMERAS {
        return Err(graph::CompileError::TooManyCameras(cameras.len()).into());
    }
    for (index, Camera { name, size, view, proj, position, jitter, .. }) in cameras.iter().enumerate() {
        let problem = if cameras[..index].iter().any(|earlier| earlier.name == *name) {
            "has the same name as an earlier one".to_owned()
        } else if size.iter().any(|side| !(1..=longest_side).contains(side)) {
            format!("is {}×{}; each side must be 1 to {longest_side} pixels", size[0], size[1])
        } else if [view, proj].iter().any(|matrix| !matrix.as_dmat4().determinant().is_normal()) {
            "has a view or projection matrix that cannot be inverted".to_owned()
        } else if proj.z_axis.w > 0.0 {
            "looks down +Z; negate the third row of its view matrix and the third column of its projection".to_owned()
        } else if !(position.is_none_or(Vec3::is_finite) && jitter.is_none_or(Vec2::is_finite)) {
            "has a position or jitter that is not finite".to_owned()
        } else {
            continue;
        };
        return Err(Error::invalid(format!("camera `{name}` {problem}")));
    }
    Ok(())
}

/// Tells scripts about the cameras, reusing the names' memory.
pub(crate) fn describe(cameras: &[Camera], infos: &mut Vec<CameraInfo>) {
    infos.resize_with(cameras.len(), || CameraInfo { name: String::new(), size: [1, 1] });
    for (info, camera) in infos.iter_mut().zip(cameras) {
        info.name.clone_from(&camera.name);
        info.size = camera.size;
    }
}
