//! Writes the uniforms that every pass of a frame shares.

use framewright_compiler::shader::{Light, LightingUniform, Shadow};
use framewright_schema::Phase;
use framewright_vulkan::{Descriptor, Error};

use super::{commands::Slot, context::Lowering, scratch::Shared};
use crate::{
    gpu::Meshes,
    host::{Environment, EnvironmentSource},
};

impl Lowering<'_> {
    pub(super) fn write_shared(&mut self) -> Result<(), Error> {
        self.state.scratch.shared = None;
        let Some(backend) = &mut self.store.backend else { return Ok(()) };
        let resources = &mut backend.executor.resources;
        let scene = self.input.scene;
        self.out.commands.vertex_fallbacks = Some(resources.write(bytemuck::bytes_of(&Meshes::fallbacks()))?);
        let lights = Descriptor::StorageBuffer(resources.write(Light::bytes(&scene.lights))?);
        let mut uniform = |bytes: &[u8]| resources.write(bytes).map(Descriptor::UniformBuffer);

        let per_camera = &mut self.out.commands.per_camera;
        let camera = Slot::PerCamera(per_camera.len() as u32);
        for state in &self.input.cameras.states {
            per_camera.push(uniform(state.uniform.as_bytes())?);
        }
        let previous_camera = Slot::PerCamera(per_camera.len() as u32);
        for state in &self.input.cameras.states {
            per_camera.push(uniform(state.previous_uniform.as_bytes())?);
        }

        let mut display_camera = camera;
        if self.input.cameras.is_scaled {
            display_camera = Slot::PerCamera(per_camera.len() as u32);
            for state in &self.input.cameras.states {
                per_camera.push(uniform(state.uniform_in(Phase::AfterTonemap).as_bytes())?);
            }
        }

        let mips = match scene.environment {
            Some(Environment(EnvironmentSource::Texture(id))) => {
                self.input.assets.texture(id).map_or(1, |texture| texture.data.mips)
            }
            Some(Environment(EnvironmentSource::Host { mips, .. })) => mips,
            None => 1,
        };
        let shadow = scene.shadow.map(|sun| Shadow { light: sun.light, view_proj: sun.view.proj * sun.view.view });
        self.state.scratch.shared = Some(Shared {
            camera,
            previous_camera,
            display_camera,
            frame: uniform(self.input.cameras.frame.as_bytes())?,
            previous_frame: uniform(self.input.cameras.previous_frame.as_bytes())?,
            lighting: uniform(LightingUniform::new(&scene.lights, scene.irradiance, mips, shadow).as_bytes())?,
            lights,
        });
        Ok(())
    }
}
