//! A scene's cameras: listed, brought by models, made up to frame it, or captures.

use std::collections::HashSet;

use framewright::{
    feature::{Capture, CaptureSource},
    graph::MAX_CAMERAS,
};
use glam::Vec3;

use super::Scene;
use crate::{
    bounds::Bounds,
    camera::{Lens, Viewpoint},
    entity::Entity,
    file::SceneFile,
    scene_camera::{SceneCamera, aspect},
};

impl Scene {
    pub(super) fn choose_cameras(&self, file: &SceneFile) -> Vec<SceneCamera> {
        let listed = file.cameras.iter().map(|(name, entry)| SceneCamera {
            name: name.value.clone(),
            size: entry.size.map(|size| size.0),
            render_scale: entry.render_scale.map(|scale| scale.value),
            orbit: None,
            viewpoint: entry.viewpoint(),
            mount: None,
        });
        let mut cameras: Vec<_> = if file.cameras.is_empty() { self.model_cameras() } else { listed.collect() };
        if cameras.is_empty() {
            let viewpoint =
                Viewpoint::framing(self.entities.iter().flat_map(Entity::outline).collect(), aspect(self.size), None);
            cameras.push(SceneCamera {
                name: "main".into(),
                size: None,
                render_scale: None,
                orbit: None,
                viewpoint,
                mount: None,
            });
        }
        for camera in &mut cameras {
            camera.render_scale = camera.render_scale.or(file.render_scale.map(|scale| scale.value));
            camera.orbit = self.cameras.iter().find(|old| old.name == camera.name).and_then(|old| old.orbit);
        }
        cameras
    }

    fn model_cameras(&self) -> Vec<SceneCamera> {
        let (centre, radius) =
            Bounds::around(self.entities.iter().flat_map(Entity::outline)).unwrap_or(Bounds::UNIT).sphere();
        let mut names = HashSet::new();
        let found = self
            .entities
            .iter()
            .enumerate()
            .flat_map(|(index, entity)| entity.cameras().map(move |camera| (index, camera)));
        let camera = |(number, (entity, (node, name, lens))): (usize, (usize, (_, Option<&str>, _)))| {
            let mut name =
                name.filter(|name| !name.is_empty()).map_or_else(|| format!("camera{number}"), str::to_owned);
            while !names.insert(name.clone()) {
                name = format!("{name}.{number}");
            }
            let transform = self.entities[entity].node_transform(node);
            let distance = transform.w_axis.truncate().distance(centre).max(radius);
            SceneCamera {
                name,
                size: None,
                render_scale: None,
                orbit: None,
                viewpoint: Viewpoint::mounted(transform, lens, distance),
                mount: Some((entity, node)),
            }
        };
        found.take(MAX_CAMERAS).enumerate().map(camera).collect()
    }

    /// `index` finds an entity by its id.
    pub(super) fn capture_camera(&self, capture: Capture, index: impl Fn(&str) -> Option<usize>) -> SceneCamera {
        let first = &self.cameras[0];
        let size = capture.size.or(first.size).unwrap_or(self.size);
        let mut viewpoint = match capture.source {
            CaptureSource::Position { position, target } => {
                // The first camera's range suits the scene's scale.
                let (fov, near, far) = match first.viewpoint.lens {
                    Lens::Perspective { fov, near, far } => (fov, near, far),
                    Lens::Orthographic { .. } => (60.0, 0.1, 1000.0),
                };
                let lens = Lens::Perspective { fov: capture.fov.unwrap_or(fov), near, far };
                Viewpoint { position: position.into(), target: target.into(), up: Vec3::Y, lens }
            }
            CaptureSource::Entity(id) => Viewpoint::framing(
                index(&id).iter().flat_map(|&index| self.entities[index].outline()).collect(),
                aspect(size),
                capture.fov,
            ),
        };
        viewpoint.up = capture.up.map_or(viewpoint.up, Vec3::from);
        SceneCamera { name: capture.name, size: Some(size), render_scale: None, orbit: None, viewpoint, mount: None }
    }
}
