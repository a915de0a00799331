//! What the renderer remembers of each camera, and this frame's uniforms for it.
//!
//! A host lists its cameras afresh in each frame, so they are matched with the last frame's by name. One that is found
//! keeps its previous view, for motion, and its history targets, unless it was resized or reset.

use framewright_compiler::{
    graph::{self, Aabb, CameraMask, Declarations, Frustum, ImageDesc, Size},
    shader::{CameraUniform, FrameUniform, View},
};
use framewright_schema::Phase;
use glam::{UVec2, Vec2, Vec3};

use crate::{
    Error,
    host::{Camera, ChannelImages, Clock, Scene},
    pass::{
        ImageShape,
        frame::{CameraInfo, CameraPose, FrameInfo},
    },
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
    /// The part of that which is drawn before it is scaled up.
    pub render_size: [u32; 2],
    /// The pose of the last frame that was recorded.
    previous: Option<CameraPose>,
    /// What that was before this frame.
    earlier: Option<CameraPose>,
    pub view: View,
    images: ChannelImages,
    /// Whether the host has asked for the next frame to be its first.
    reset: bool,
    pub jitter: Vec2,
    pub uniform: CameraUniform,
    pub previous_uniform: CameraUniform,
    /// For the passes after tone mapping, which draw at the size of `@scene.display`.
    display_uniform: CameraUniform,
    pub frustum: Frustum,
}

impl CameraState {
    /// Its pose a frame ago. The first frame is its own last frame.
    pub fn before(&self) -> CameraPose {
        self.earlier.unwrap_or(CameraPose { view: self.view, render_size: self.render_size })
    }

    pub fn uniform_in(&self, phase: Phase) -> &CameraUniform {
        if phase == Phase::AfterTonemap { &self.display_uniform } else { &self.uniform }
    }
}

#[derive(Default)]
pub(crate) struct Cameras {
    /// In this frame's order.
    pub states: Vec<CameraState>,
    spare: Vec<CameraState>,
    keys: u64,
    pub reversed_depth: bool,
    /// Whether images that follow the render size are dynamic.
    pub is_scaled: bool,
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
                && state.render_size == camera.render_size.unwrap_or(camera.size)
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

    /// Whether they can be the layers of one image.
    pub fn are_alike(&self) -> bool {
        self.states.windows(2).all(|pair| (pair[0].size, pair[0].render_size) == (pair[1].size, pair[1].render_size))
    }

    /// An image as the graph is told of it.
    pub fn fit(&self, image: &ImageShape) -> ImageDesc {
        match image.desc.size {
            Size::Scaled(scale) if self.is_scaled && image.follows_scale() => {
                ImageDesc { size: Size::Dynamic(scale), ..image.desc }
            }
            _ => image.desc,
        }
    }

    /// One bit for each camera.
    pub fn all(&self) -> CameraMask {
        CameraMask::MAX.unbounded_shr(CameraMask::BITS - self.states.len() as u32)
    }

    /// Moves on to this frame's cameras, and declares them. `jitter` gives what features ask for a camera.
    pub fn advance(
        &mut self,
        scene: &Scene,
        (clock, has_display): (Clock, bool),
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
            let (state, declared) = self.advance_one(camera, jitter, has_display);
            graph.camera(&camera.name, declared);
            camera.render_size.inspect(|&size| graph.set_render_size(index, size));
            self.states.push(state);
        }
        self.spare.clear();
        self.is_scaled = scene.cameras.iter().any(|camera| camera.render_size.is_some());

        self.reversed_depth = self.states.first().is_none_or(|first| first.uniform.reversed_depth());
        match self.states.iter().find(|state| state.uniform.reversed_depth() != self.reversed_depth) {
            Some(odd) => Err(Error::invalid(format!(
                "the depth of camera `{}` runs the other way from the first camera's; give them all one direction",
                odd.name
            ))),
            None => Ok(()),
        }
    }

    fn advance_one(&mut self, camera: &Camera, jitter: Vec2, has_display: bool) -> (CameraState, graph::Camera) {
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
        let (before, render_size) = (previous.map_or(view, |pose| pose.view), camera.render_size.unwrap_or(size));
        let mut uniform = CameraUniform::new(view, before, render_size, jitter);
        uniform.position = camera.position.unwrap_or(uniform.position);
        let previous_uniform = CameraUniform::new(before, before, render_size, jitter);
        let mut display_uniform = uniform;
        if has_display && render_size != size {
            display_uniform.size = UVec2::from(size).as_vec2();
            display_uniform.jitter *= display_uniform.size / uniform.size;
        }
        let declared = graph::Camera { size, view: camera.view, proj: uniform.proj };
        let frustum = Frustum::new(&declared);
        let state = CameraState {
            name,
            key,
            epoch,
            size,
            render_size,
            display_uniform,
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
        self.states
            .iter_mut()
            .for_each(|state| state.previous = Some(CameraPose { view: state.view, render_size: state.render_size }));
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
    for (index, Camera { name, size, render_size, view, proj, position, jitter, .. }) in cameras.iter().enumerate() {
        let problem = if cameras[..index].iter().any(|earlier| earlier.name == *name) {
            "has the same name as an earlier one".to_owned()
        } else if size.iter().any(|side| !(1..=longest_side).contains(side)) {
            format!("is {}×{}; each side must be 1 to {longest_side} pixels", size[0], size[1])
        } else if render_size.is_some_and(|drawn| (0..2).any(|axis| !(1..=size[axis]).contains(&drawn[axis]))) {
            format!("has a render size that is empty, or larger than its {}×{}", size[0], size[1])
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
pub(crate) fn describe(cameras: &[Camera], FrameInfo { cameras: infos, poses, host, .. }: &mut FrameInfo) {
    host.is_scaled = cameras.iter().any(|camera| camera.render_size.is_some());
    poses.clear();
    poses.extend(cameras.iter().map(|&Camera { view, proj, size, render_size, .. }| CameraPose {
        view: View { view, proj },
        render_size: render_size.unwrap_or(size),
    }));
    infos.resize_with(cameras.len(), || CameraInfo { name: String::new(), size: [1, 1] });
    for (info, camera) in infos.iter_mut().zip(cameras) {
        info.name.clone_from(&camera.name);
        info.size = camera.size;
    }
}
