//! One frame of a scene: its script, then its poses, cameras and lights.

use framewright::{
    Clock, Frame, Renderer, SunShadow,
    feature::{Capture, SceneCommand},
    pass::Pass,
    schema::{Blend, Code, Diagnostic},
    shader::Programs,
};

use super::Scene;
use crate::{
    Error,
    entity::Entity,
    lights::Lamp,
    passes,
    shadow::{self, Body},
};

impl Scene {
    /// Runs the script, hands the renderer the scene as it stands at `clock`, and begins a frame with the host's passes.
    /// The caller names the frame's outputs, compiles it and submits.
    pub fn begin_frame<'a>(&mut self, renderer: &'a mut Renderer, clock: Clock) -> Result<Frame<'a>, Error> {
        self.begin_frame_with(renderer, clock, &[])
    }

    /// Like [`Scene::begin_frame`], with `more` passes of the caller's.
    pub fn begin_frame_with<'a>(
        &mut self,
        renderer: &'a mut Renderer,
        clock: Clock,
        more: &[Pass],
    ) -> Result<Frame<'a>, Error> {
        renderer.scene.cameras = self.cameras.iter().map(|camera| camera.for_renderer(self.size)).collect();
        let commands = renderer.update(clock);
        let captures: Vec<Capture> = commands.into_iter().filter_map(|command| self.obey(renderer, command)).collect();

        renderer.scene.objects.clear();
        for (entity, number) in self.entities.iter_mut().zip(1..) {
            entity.advance(renderer, clock.time, number)?;
        }
        self.place_cameras(renderer, captures);
        let shadow = self.place_lights(renderer);
        let mut passes: Vec<Pass> = shadow.into_iter().chain(self.passes.iter().cloned()).collect();
        if self.cameras.iter().any(|camera| camera.render_scale.is_some()) {
            passes::scale_up(&mut passes);
        }
        passes.extend_from_slice(more);
        Ok(renderer.begin_frame(clock, &passes)?)
    }

    /// Carries out a command, unless it is a capture, which must wait for the frame's poses.
    fn obey(&mut self, renderer: &mut Renderer, command: SceneCommand) -> Option<Capture> {
        let (entities, cameras) = (&mut self.entities, &mut self.cameras);
        let entity = |id: &str| entity_index(renderer, id);
        let camera = |name: &str| cameras.iter().position(|camera| camera.name == name);
        match command {
            SceneCommand::SetPosition { entity: id, position } => entities[entity(&id)?].position = position.into(),
            SceneCommand::SetRotation { entity: id, degrees } => entities[entity(&id)?].rotation = degrees.into(),
            SceneCommand::SetScale { entity: id, scale } => entities[entity(&id)?].scale = scale.into(),
            SceneCommand::SetCameraPosition { camera: name, position } => {
                let index = camera(&name)?;
                cameras[index].viewpoint_mut().position = position.into();
            }
            SceneCommand::SetCameraTarget { camera: name, target } => {
                let index = camera(&name)?;
                cameras[index].viewpoint_mut().target = target.into();
            }
            SceneCommand::SetCameraSize { camera: name, size } => {
                let index = camera(&name)?;
                cameras[index].size = Some(size);
            }
            SceneCommand::SetRenderScale { camera: name, scale } => {
                let index = camera(&name)?;
                cameras[index].render_scale = Some(scale);
            }
            SceneCommand::ResetHistory { camera: name } => renderer.reset_history(&name),
            SceneCommand::Capture(capture) => return Some(capture),
        }
        None
    }

    fn place_cameras(&mut self, renderer: &mut Renderer, captures: Vec<Capture>) {
        self.cameras.iter_mut().for_each(|camera| camera.follow(&self.entities));
        let index = |id: &str| entity_index(renderer, id);
        self.captures = captures.into_iter().map(|capture| self.capture_camera(capture, index)).collect();
        renderer.scene.cameras.clear();
        for camera in self.cameras.iter().chain(&self.captures) {
            if let Err(fault) = camera.viewpoint().check() {
                let message = format!("camera `{}`: {fault}", camera.name);
                renderer.runtime.assets.diagnostics.report(Diagnostic::new(Code::BadDeclaration, message));
            }
            renderer.scene.cameras.push(camera.for_renderer(self.size));
        }
    }

    /// Gives the pass that draws the shadow, if there is one.
    fn place_lights(&self, renderer: &mut Renderer) -> Option<Pass> {
        let lamps = self.all_lamps();
        renderer.scene.lights = lamps.iter().map(|lamp| lamp.light(self.exposure)).collect();
        renderer.scene.views.clear();
        renderer.scene.shadow = None;

        let (map, light) = self.shadow_map.zip(lamps.iter().position(Lamp::casts_shadow))?;
        let shadow::Fit { view, floor } = shadow::fit(lamps[light].direction, &self.bodies(renderer))?;
        renderer.scene.views.push(view);
        renderer.scene.shadow = Some(SunShadow { light: light as u32, view, map });
        Some(passes::shadow(map).select((1..=self.entities.len() as u32).filter(|&entity| Some(entity) != floor)))
    }

    /// Its own lights and then its models', as they now stand.
    pub(super) fn all_lamps(&self) -> Vec<Lamp> {
        self.lamps.iter().copied().chain(self.entities.iter().flat_map(Entity::lamps)).collect()
    }

    pub(super) fn bodies(&self, renderer: &Renderer) -> Vec<Body> {
        let assets = &renderer.runtime.assets;
        let numbered = self.entities.iter().zip(1..);
        let parts = numbered.flat_map(|(entity, number)| entity.parts.iter().map(move |part| (entity, number, part)));
        let bodies = parts.flat_map(|(entity, number, part)| {
            let material = assets.material(part.material);
            let casts = material.is_some_and(|material| material.render().blend == Blend::Replace);
            let shader = material.and_then(|material| assets.shader(material.shader()).compiled.as_ref());
            let moves = shader.is_some_and(|it| matches!(it.programs, Programs::Surface { moves_vertices: true, .. }));
            let (bounds, convex) = (part.bounds, part.convex);
            entity.placements(part).map(move |transform| Body {
                entity: number,
                bounds,
                transform,
                casts,
                convex,
                moves,
            })
        });
        bodies.collect()
    }
}

fn entity_index(renderer: &Renderer, id: &str) -> Option<usize> {
    renderer.scene.entities.get(id).map(|&number| number as usize - 1)
}
