//! A camera as a scene keeps it.

use framewright::{Camera, graph::ImageDesc, schema::Format};

use crate::{Orbit, camera::Viewpoint, entity::Entity};

/// One of a scene's cameras.
#[derive(Clone, Debug)]
pub struct SceneCamera {
    /// Unique in its scene.
    pub name: String,
    /// In pixels; `None` follows the scene's size.
    pub size: Option<[u32; 2]>,
    /// The share of each side that is drawn, and then scaled up.
    pub render_scale: Option<f32>,
    /// While it is set, the camera is drawn from here, wherever the file, a script or a model puts it.
    pub orbit: Option<Orbit>,
    pub(crate) viewpoint: Viewpoint,
    /// The entity and node that carry it, until it is moved some other way.
    pub(crate) mount: Option<(usize, usize)>,
}

impl SceneCamera {
    /// Where it stands and how it projects.
    pub fn viewpoint(&self) -> &Viewpoint {
        &self.viewpoint
    }

    /// Like [`SceneCamera::viewpoint`], to change. A model's camera then no longer follows its node.
    pub fn viewpoint_mut(&mut self) -> &mut Viewpoint {
        self.mount = None;
        &mut self.viewpoint
    }

    /// Where it is drawn from, given its [`SceneCamera::orbit`].
    pub fn drawn_viewpoint(&self) -> Viewpoint {
        self.orbit.map_or(self.viewpoint, |orbit| orbit.viewpoint(self.viewpoint.lens))
    }

    pub(crate) fn follow(&mut self, entities: &[Entity]) {
        if let Some((entity, node)) = self.mount {
            let Viewpoint { position, target, lens, .. } = self.viewpoint;
            self.viewpoint = Viewpoint::mounted(entities[entity].node_transform(node), lens, position.distance(target));
        }
    }

    pub(crate) fn for_renderer(&self, scene_size: [u32; 2]) -> Camera {
        let (size, viewpoint) = (self.size.unwrap_or(scene_size), self.drawn_viewpoint());
        let camera = Camera::new(self.name.as_str(), size, viewpoint.view(), viewpoint.lens.projection(aspect(size)));
        let drawn = |scale: f32| ImageDesc::scaled(Format::R8Unorm, scale.min(1.0)).resolve(size).size;
        let render_size = self.render_scale.map(drawn).map(|[width, height, _]| [width, height]);
        Camera { position: Some(viewpoint.position), render_size, ..camera }
    }
}

pub(crate) fn aspect([width, height]: [u32; 2]) -> f32 {
    width as f32 / height as f32
}
