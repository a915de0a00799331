//! Geometry passes: which meshes they draw, with what, and in which order for each camera.
//!
//! A pass's draws are listed once, with one *style* of pipeline and descriptors for each material. Each camera then
//! gets the indices of those that it can see, in its own order.

use framewright_compiler::{
    graph::{Aabb, CameraMask, Frustum, PassKind, Span, Usage},
    shader::{CameraUniform, DrawConstants, Programs, Shader},
};
use framewright_schema::{Blend, Code, Diagnostic};
use framewright_vulkan::DrawState;
use glam::{Mat3, Mat4, Vec4};

use super::{
    cameras::Cameras,
    claims::drawn,
    commands::{Action, Draw, Repeat},
    context::{Lowered, Lowering, Subject, Trouble},
    inputs::Inputs,
    places::{around, transformed},
    scratch::{Aim, Drawing, Place, Style},
};
use crate::{
    assets::{Assets, MaterialId},
    gpu::{PipelineKey, program},
    host::RenderObject,
    pass::{self, Geometry, Instances, MeshName, SurfaceProgram},
};

/// What all the draws of a pass share.
struct Setting<'a> {
    subject: Subject<'a>,
    geometry: Geometry,
    /// With the pass's targets, and no shader yet.
    targets: PipelineKey,
    writes_depth: bool,
}

impl<'a> Lowering<'a> {
    pub(super) fn geometry(&mut self, subject: Subject<'a>, geometry: &Geometry) -> Result<Lowered, Trouble> {
        let form = subject.form;
        let mut targets =
            PipelineKey { program: geometry.program, ..PipelineKey::new(self.input.assets.error_shader(), 0) };
        self.color_outputs(subject, &mut targets)?;
        let depth = form.depth.as_ref().map(|depth| self.use_of(depth, Usage::DepthRead)).transpose()?;
        targets.depth = depth.and_then(|depth| self.format(depth.resource));
        let depth = depth.map(|depth| self.add_use(depth));

        let mut setting = Setting { subject, geometry: *geometry, targets, writes_depth: false };
        let first = self.out.commands.draws.len();
        self.state.scratch.geometry.styles.clear();
        self.state.scratch.geometry.places.clear();
        let repeat = match &geometry.draw {
            pass::Draw::Scene(_) => {
                self.draw_scene(&mut setting, geometry)?;
                Repeat::Times(1)
            }
            pass::Draw::Mesh { mesh, instances } => self.draw_instances(&mut setting, *mesh, instances)?,
        };
        let draws = Span::between(first, self.out.commands.draws.len());
        // With nothing to draw, the G-buffer pass still clears the depth as it begins.
        let only_clears = draws.len == 0 && geometry.program == SurfaceProgram::GBuffer;
        if let Some(depth) = depth.filter(|_| setting.writes_depth || only_clears) {
            self.state.scratch.uses[depth as usize].usage = Usage::DepthWrite;
        }

        let lists = self.out.commands.draw_lists.len() as u32;
        let (mut empty, mut mirrored) = (0, 0);
        for (camera, _) in self.columns(form) {
            let eye = eye(self.input.cameras, &self.state.scratch.aim, camera);
            mirrored |= CameraMask::from(eye.is_some_and(|(uniform, _)| mirrors(uniform))) << camera;
            let visible = self.list_visible(draws, camera, geometry.back_to_front);
            empty |= CameraMask::from(visible.len == 0) << camera;
            self.out.commands.draw_lists.push(visible);
        }
        let counted = self.input.options.count_pixels || subject.list.feature().is_some();
        let has_own_materials = form.shader.is_none() && draws.len > 0;
        let magenta = if has_own_materials { Some(self.style(&setting, None)?.slots) } else { None };
        let action = Action::Geometry { draws, lists, repeat, counted, mirrored, magenta };
        let lowered = Lowered::new(PassKind::Graphics, action);
        let mut places = self.state.scratch.geometry.places.iter();
        let covers = places.try_fold(Aabb::EMPTY, |all, place| around(Some(all), place.bounds));
        let covers = covers.filter(|_| form.view.is_none());
        Ok(Lowered {
            is_shared: false,
            empty,
            failed: self.mismatched(form),
            tag: self.tag(subject),
            covers,
            ..lowered
        })
    }

    fn draw_scene(&mut self, setting: &mut Setting<'a>, geometry: &Geometry) -> Result<(), Trouble> {
        let Subject { list, form, .. } = setting.subject;
        // The host goes on drawing a claimed object from any other point of view, such as the sun's.
        let yields = list.feature().is_none() && form.view.is_none() && !geometry.claims;
        for (index, object) in drawn((list, form, geometry), &self.input.scene.objects, self.input.assets) {
            self.draw(setting, &object, if yields { self.state.claims(index) } else { 0 })?;
        }
        Ok(())
    }

    fn draw_instances(
        &mut self,
        setting: &mut Setting<'a>,
        mesh: MeshName,
        instances: &Instances,
    ) -> Result<Repeat, Trouble> {
        let (meshes, resources) = self.store.meshes_and_resources();
        let mesh = match mesh {
            MeshName::Builtin(mesh) => meshes.builtin(mesh, resources)?,
            MeshName::Model(model) => meshes.models[model.0 as usize].clone().map_err(Trouble::Pass)?,
        };
        if !matches!(instances, Instances::Count(0 | 1)) && !meshes.can_repeat(mesh) {
            return Err(Trouble::Pass("to have `instances`, its mesh needs indices and every attribute".into()));
        }
        let repeat = match instances {
            Instances::Count(0) => return Ok(Repeat::Times(0)),
            Instances::Count(count) => Repeat::Times(*count),
            Instances::Indirect(arguments) => {
                let indices = self.store.meshes.get(mesh).map_or(0, |mesh| mesh.count);
                Repeat::Indirect(self.check_arguments(setting.subject, arguments, indices, 0)?)
            }
        };
        self.draw(setting, &RenderObject::new(mesh, Mat4::IDENTITY), 0)?;
        Ok(repeat)
    }

    /// Whether no camera sees an object whose material reads a target. It must then not keep that target's passes alive.
    fn is_unseen_reader(&self, subject: Subject<'a>, material: Option<MaterialId>, bounds: Option<Aabb>) -> bool {
        let reader = material.filter(|&id| !subject.plain && !self.input.links.images(id).is_empty());
        let Some((material, bounds)) = reader.and_then(|id| self.input.assets.material(id)).zip(bounds) else {
            return false;
        };
        let stays = matches!(
            self.input.assets.shader(material.shader()).compiled,
            Some(Shader { programs: Programs::Surface { moves_vertices: false, .. }, .. })
        );
        let sees =
            |camera| eye(self.input.cameras, &self.state.scratch.aim, camera).is_none_or(|it| it.1.shows(&bounds));
        stays && !self.columns(subject.form).any(|(camera, _)| sees(camera))
    }

    /// Adds a draw, which is left out for the `hidden` cameras.
    fn draw(&mut self, setting: &mut Setting<'a>, object: &RenderObject, hidden: CameraMask) -> Result<(), Trouble> {
        let Some((layout, bounds)) = self.store.meshes.get(object.mesh).map(|mesh| (mesh.layout, mesh.bounds)) else {
            return Ok(());
        };
        let material = object.material.filter(|_| setting.subject.form.shader.is_none());
        let bounds = bounds.map(|bounds| transformed(&bounds, object.transform));
        if (hidden != 0 && self.input.cameras.all() & !hidden == 0)
            || self.is_unseen_reader(setting.subject, material, bounds)
        {
            return Ok(());
        }
        let style = match self.state.scratch.geometry.styles.get(&material) {
            Some(style) => *style,
            None => {
                let style = match (self.style(setting, material), material) {
                    (Err(Trouble::Pass(why)), Some(material)) => {
                        self.out.diagnostics.push(unusable_material(self.input.assets, material, &why));
                        self.style(setting, None)?
                    }
                    (style, _) => style?,
                };
                self.state.scratch.geometry.styles.insert(material, style);
                setting.writes_depth |=
                    style.render.depth_write || style.render.stencil.is_some_and(|stencil| stencil.writes());
                style
            }
        };
        let mirrored = Mat3::from_mat4(object.transform).determinant() < 0.0;
        let pipeline = self.pipeline(setting.subject, &PipelineKey { vertices: Some(layout), ..style.key });
        self.out.commands.draws.push(Draw {
            mesh: object.mesh,
            material,
            pipeline,
            slots: style.slots,
            state: DrawState::new(&style.render, self.input.cameras.reversed_depth, mirrored),
            constants: DrawConstants::new(object.transform, object.previous_transform, object.entity),
        });
        let culled_by = bounds.filter(|_| style.cullable && !setting.subject.plain);
        let plane = setting.subject.list.eye(setting.subject.form).and_then(|eye| eye.clip);
        let is_cut_off = plane.zip(culled_by).is_some_and(|(plane, bounds)| is_behind(&bounds, plane));
        self.state.scratch.geometry.places.push(Place {
            centre: bounds.map_or(object.transform.w_axis.truncate(), |bounds| bounds.min.midpoint(bounds.max)),
            bounds: culled_by,
            hidden: if is_cut_off { CameraMask::MAX } else { hidden },
            transparent: object.transparent,
        });
        Ok(())
    }

    fn style(&mut self, setting: &Setting<'a>, material: Option<MaterialId>) -> Result<Style, Trouble> {
        let form = setting.subject.form;
        let material = material.and_then(|id| Some((id, &**self.input.assets.material(id)?)));
        let Geometry { program: kind, finish, overrides, .. } = setting.geometry;
        let mut key = setting.targets;
        let (mut shader, mut inputs, mut render) = (form.shader, Inputs::of_pass(setting.subject), form.render);
        if let Some(found @ (_, material)) = material {
            (shader, inputs) = (Some(material.shader()), Inputs::of_material(setting.subject, found, self.input.links));
            render = overrides.apply(&render, material.render());
            for (format, blend) in
                key.colors.iter_mut().flatten().filter(|_| kind == SurfaceProgram::Forward && finish.is_none())
            {
                *blend = if *blend == Blend::Replace && !format.is_integer() { render.blend } else { *blend };
            }
        }
        // An object whose own material cannot give a plain colour draws magenta, as a broken one does.
        let draws_colour = |id| {
            let programs = self.input.assets.shader(id).compiled.as_ref().map(|shader| &shader.programs);
            matches!(programs, Some(Programs::Surface { gbuffer: Some(gbuffer), .. }) if !gbuffer.has_side_effects())
        };
        if form.shader.is_none() && !shader.is_some_and(draws_colour) {
            (shader, inputs) = (Some(self.input.assets.error_shader()), Inputs::none(setting.subject));
        }
        if let Some(finish) = finish {
            shader = shader.and_then(|shader| self.input.assets.finished(shader, finish));
        }

        let (asset, shader) = self.shader(shader)?;
        let (Programs::Surface { moves_vertices, .. }, Some(program)) = (&shader.programs, program(shader, kind))
        else {
            return Err(Trouble::Pass("its shader cannot draw meshes in this kind of pass".into()));
        };
        let slots = self.slots(asset, program, &inputs)?;
        self.fill_slots(asset, program, &inputs, slots)?;
        render.stencil = render.stencil.filter(|_| key.depth.is_some_and(|format| format.has_stencil()));
        key.extras = self.state.scratch.aim.extras;
        let key = PipelineKey { shader: asset.id, generation: asset.generation, polygon: render.polygon, ..key };
        Ok(Style { key, slots, render, cullable: !moves_vertices })
    }

    /// The draws that a camera sees: in the host's order, and then those that are sorted, from back to front.
    fn list_visible(&mut self, draws: Span, camera: usize, sort_all: bool) -> Span {
        let eye = eye(self.input.cameras, &self.state.scratch.aim, camera);
        let Drawing { places, order, .. } = &mut self.state.scratch.geometry;
        order.clear();
        for (draw, place) in (draws.start..).zip(places.iter()) {
            let outside = eye.zip(place.bounds).is_some_and(|((_, frustum), bounds)| !frustum.shows(&bounds));
            let sorted = sort_all || place.transparent;
            let view_z = eye.filter(|_| sorted).map_or(0.0, |(eye, _)| eye.view.transform_point3(place.centre).z);
            order.extend((!outside && place.hidden >> camera & 1 == 0).then_some((sorted, view_z, draw)));
        }
        order.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)).then(a.2.cmp(&b.2)));
        let first = self.out.commands.visible.len();
        self.out.commands.visible.extend(order.iter().map(|&(_, _, draw)| draw));
        Span::between(first, self.out.commands.visible.len())
    }
}

/// The error for an object's own material, which costs the pass no other object.
pub(crate) fn unusable_material(assets: &Assets, material: MaterialId, why: &str) -> Diagnostic {
    let key = assets.material(material).map_or("", |material| material.key());
    Diagnostic::new(Code::ShaderError, format!("the material `{key}` is drawn magenta: {why}"))
}

/// What a pass sees in one camera's turn: through its own view, or else the camera's.
fn eye<'e>(cameras: &'e Cameras, aim: &'e Aim, camera: usize) -> Option<(&'e CameraUniform, &'e Frustum)> {
    let own = aim.sightings.get(camera).map(|sighting| (&sighting.uniforms[0], &sighting.frustum));
    own.or(cameras.states.get(camera).map(|state| (&state.uniform, &state.frustum)))
}

/// Whether all of a box is on the negative side of a plane, by more than a shader's rounding.
fn is_behind(bounds: &Aabb, plane: Vec4) -> bool {
    let normal = plane.truncate();
    let nearest = (bounds.min * normal).max(bounds.max * normal);
    nearest.element_sum() + plane.w < -1e-3 * (1.0 + nearest.abs().element_sum())
}

/// Whether a camera turns the picture over, as a reflection or a left-handed world does.
fn mirrors(CameraUniform { view, proj, .. }: &CameraUniform) -> bool {
    let on_screen = proj.x_axis.truncate().truncate().perp_dot(proj.y_axis.truncate().truncate());
    (Mat3::from_mat4(*view).determinant() < 0.0) != (on_screen < 0.0)
}
