//! What a host tells the renderer about its world.

use ash::vk;
use framewright_compiler::shader::{self, Light};
use framewright_schema::TextureId;
use glam::{Mat4, Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::ChannelImages;
use crate::{assets::MaterialId, gpu::MeshId, pass::View};

/// The time of one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Clock {
    /// The frame's number, from 0.
    pub index: u64,
    /// Seconds since frame 0.
    pub time: f64,
    /// Seconds since the frame before.
    pub delta: f64,
}

impl Clock {
    /// Frame `index` at 60 frames a second.
    pub fn at_60_hz(index: u64) -> Self {
        Self { index, time: index as f64 / 60.0, delta: 1.0 / 60.0 }
    }
}

/// The world, as plain data that stays from frame to frame until the host changes it.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    /// Drawn in this order. They all share one depth direction.
    pub cameras: Vec<Camera>,
    /// What geometry passes draw.
    pub objects: Vec<RenderObject>,
    /// The number behind each id that `select` and `entity(id)` take. 0 means no entity.
    pub entities: FxHashMap<String, u32>,
    /// `@frame.lights`.
    pub lights: Vec<Light>,
    /// Diffuse ambient light, as spherical harmonics. See [`shader::LightingUniform`].
    pub irradiance: [Vec3; 9],
    /// `@scene.environment`. Without one it is black.
    pub environment: Option<Environment>,
    /// The shadow that lit surfaces receive.
    pub shadow: Option<SunShadow>,
    /// Points of view for [`Pass::view`](crate::pass::Pass::view), such as the sun's.
    pub views: Vec<shader::View>,
}

/// A point of view that every pass runs for. Its name carries its history from frame to frame.
#[derive(Clone, Debug)]
pub struct Camera {
    /// What `cameras` filters and dumps call it. No two are alike.
    pub name: String,
    /// Its width and height in pixels.
    pub size: [u32; 2],
    /// How much of that it draws until tone mapping: the top left of each channel but `@scene.display`. It can change in
    /// every frame, with no new plan or memory, and histories carry on. `None` costs shaders less than the whole size.
    pub render_size: Option<[u32; 2]>,
    /// World to view space, which looks down −Z.
    pub view: Mat4,
    /// View to clip space, without jitter. Y is up; depth runs from 0 to 1 in either direction.
    pub proj: Mat4,
    /// The eye, exactly. `None` works it out from `view`, which has already rounded it.
    pub position: Option<Vec3>,
    /// The offset in pixels that the host draws with. `None` follows what features ask for.
    pub jitter: Option<Vec2>,
    /// The host's images behind its imported channels.
    pub images: ChannelImages,
}

impl Camera {
    /// A camera with no imported channels.
    pub fn new(name: impl Into<String>, size: [u32; 2], view: Mat4, proj: Mat4) -> Self {
        let (render_size, position, jitter, images) = Default::default();
        Self { name: name.into(), size, render_size, view, proj, position, jitter, images }
    }

    /// Converts a projection whose clip space has Y down, as Vulkan's own does, to the form of [`Camera::proj`].
    pub fn flip_y(proj: Mat4) -> Mat4 {
        Mat4::from_scale(Vec3::new(1.0, -1.0, 1.0)) * proj
    }
}

/// One mesh in one place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RenderObject {
    /// Its shape.
    pub mesh: MeshId,
    /// What the host's passes draw it with, and features' that ask for `@own`.
    pub material: Option<MaterialId>,
    /// Object to world space.
    pub transform: Mat4,
    /// The same, a frame ago.
    pub previous_transform: Mat4,
    /// Its owner, as in [`Scene::entities`] and `@scene.entity`.
    pub entity: u32,
    /// Puts it in `@geometry.transparent`, as a material that blends also does.
    pub transparent: bool,
}

impl RenderObject {
    /// A still, opaque object with no owner or material.
    pub fn new(mesh: MeshId, transform: Mat4) -> Self {
        Self { mesh, material: None, transform, previous_transform: transform, entity: 0, transparent: false }
    }
}

/// A cube whose mips are blurred for rising roughness.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Environment(pub(crate) EnvironmentSource);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EnvironmentSource {
    Texture(TextureId),
    Host { view: vk::ImageView, mips: u32 },
}

impl Environment {
    /// The host's own cube.
    ///
    /// # Safety
    ///
    /// `view` is a cube view of a filterable float image on the renderer's device. It is in
    /// `SHADER_READ_ONLY_OPTIMAL` and alive until every frame that was begun with it has finished.
    #[allow(unsafe_code, reason = "takes a raw Vulkan handle")]
    pub unsafe fn from_view(view: vk::ImageView, mips: u32) -> Self {
        Self(EnvironmentSource::Host { view, mips })
    }
}

impl From<TextureId> for Environment {
    fn from(texture: TextureId) -> Self {
        Self(EnvironmentSource::Texture(texture))
    }
}

/// A directional light's shadow map.
#[derive(Clone, Copy, Debug)]
pub struct SunShadow {
    /// An index into [`Scene::lights`].
    pub light: u32,
    /// What the map was drawn from.
    pub view: shader::View,
    /// A depth image.
    pub map: View,
}
