//! Geometry passes: which meshes they draw, with what, and in which order for each camera.
//!
//! A pass's draws are listed once, with one *style* of pipeline and descriptors for each material. Each camera then
//! gets the indices of those that it can see, in its own order.

use framewright_compiler::{
    graph::{self, Aabb, CameraMask, Frustum, PassKind, Span, Usage},
    shader::{CameraUniform, DrawConstants, Programs},
};
use framewright_schema::{Blend, Code, Diagnostic, RenderState};
use framewright_vulkan::{Descriptor, DrawState};
use glam::{Mat3, Mat4, Vec2};

use super::{
    commands::{Action, Draw, Repeat},
    context::{Lowered, Lowering, Subject, Trouble},
    inputs::Inputs,
    places::{around, transformed},
    scratch::{Drawing, Place, Style},
};
use crate::{
    assets::{Assets, MaterialId},
    gpu::{PipelineKey, program},
    host::RenderObject,
    pass::{self, Geometry, GeometryGroup, Instances, SurfaceProgram},
};

/// What all the draws of a pass share.
struct Setting<'a> {
    subject: Subject<'a>,
    program: SurfaceProgram,
    /// With the pass's targets, and no shader yet.
    targets: PipelineKey,
    view: Option<Descriptor>,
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
        let eye = geometry.view.map(|index| self.point_of_view(index)).transpose()?;
        let view = match eye.filter(|_| self.store.backend.is_some()) {
            Some((_, uniform)) => Some(self.uniform(uniform.as_bytes())?),
            None => None,
        };

        let mut setting = Setting { subject, program: geometry.program, targets, view, writes_depth: false };
        let first = self.out.commands.draws.len();
        self.state.scratch.geometry.styles.clear();
        self.state.scratch.geometry.places.clear();
        let repeat = match &geometry.draw {
            pass::Draw::Scene(group) => {
                self.draw_scene(&mut setting, *group)?;
                Repeat::Times(1)
            }
            pass::Draw::Mesh { mesh, instances } => self.draw_instances(&mut setting, *mesh, instances)?,
        };
        if let Some(depth) = depth.filter(|_| setting.writes_depth) {
            self.state.scratch.uses[depth as usize].usage = Usage::DepthWrite;
        }

        let draws = Span::between(first, self.out.commands.draws.len());
        let lists = self.out.commands.draw_lists.len() as u32;
        let fixed_view = eye.as_ref().map(|(_, uniform)| mirrors(uniform));
        let eye = eye.map(|(camera, _)| (camera.view, Frustum::new(&camera)));
        let (mut empty, mut mirrored) = (0, 0);
        for (camera, _) in self.columns(form) {
            let own_view = || !form.once && mirrors(&self.input.cameras.states[camera].uniform);
            mirrored |= CameraMask::from(fixed_view.unwrap_or_else(own_view)) << camera;
            let state = self.input.cameras.states.get(camera).map(|state| (state.view_matrix(), &state.frustum));
            let eye = eye.as_ref().map(|(view, frustum)| (*view, frustum)).or(state.filter(|_| !form.once));
            let visible = self.list_visible(draws, eye, geometry.back_to_front);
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
        let covers = covers.filter(|_| geometry.view.is_none());
        Ok(Lowered {
            is_shared: false,
            empty,
            failed: self.mismatched(form),
            tag: self.tag(subject),
            covers,
            ..lowered
        })
    }

    /// One of the host's own views, at the size of the pass's attachments.
    fn point_of_view(&self, index: u32) -> Result<(graph::Camera, CameraUniform), Trouble> {
        let view = *self
            .input
            .scene
            .views
            .get(index as usize)
            .ok_or_else(|| Trouble::Pass(format!("the scene has no view {index}")))?;
        let camera = self.input.cameras.states.first().map_or([1, 1], |state| state.size);
        let [width, height, _] = self.state.scratch.uses.first().map_or([1; 3], |target| self.size(target, camera));
        let uniform = CameraUniform::new(view, view, [width, height], Vec2::ZERO);
        if uniform.reversed_depth() != self.input.cameras.reversed_depth {
            return Err(Trouble::Pass(format!("the depth of view {index} runs the other way from the cameras'")));
        }
        Ok((graph::Camera { size: [width, height], view: view.view, proj: view.proj }, uniform))
    }

    fn draw_scene(&mut self, setting: &mut Setting<'a>, group: GeometryGroup) -> Result<(), Trouble> {
        let selection = setting.subject.list.selection(setting.subject.form);
        for object in &self.input.scene.objects {
            if selection.is_some_and(|selection| selection.binary_search(&object.entity).is_err()) {
                continue;
            }
            let material = object.material.and_then(|material| self.input.assets.material(material));
            let transparent =
                object.transparent || material.is_some_and(|material| material.render().blend != Blend::Replace);
            if group == GeometryGroup::All || transparent == (group == GeometryGroup::Transparent) {
                self.draw(setting, &RenderObject { transparent, ..*object })?;
            }
        }
        Ok(())
    }

    fn draw_instances(
        &mut self,
        setting: &mut Setting<'a>,
        mesh: pass::BuiltinMesh,
        instances: &Instances,
    ) -> Result<Repeat, Trouble> {
        let (meshes, resources) = self.store.meshes_and_resources();
        let mesh = meshes.builtin(mesh, resources)?;
        let repeat = match instances {
            Instances::Count(0) => return Ok(Repeat::Times(0)),
            Instances::Count(count) => Repeat::Times(*count),
            Instances::Indirect(arguments) => {
                let indices = self.store.meshes.get(mesh).map_or(0, |mesh| mesh.count);
                Repeat::Indirect(self.check_arguments(setting.subject, arguments, indices, 0)?)
            }
        };
        self.draw(setting, &RenderObject::new(mesh, Mat4::IDENTITY))?;
        Ok(repeat)
    }

    fn draw(&mut self, setting: &mut Setting<'a>, object: &RenderObject) -> Result<(), Trouble> {
        let Some((layout, bounds)) = self.store.meshes.get(object.mesh).map(|mesh| (mesh.layout, mesh.bounds)) else {
            return Ok(());
        };
        let material = object.material.filter(|_| setting.subject.form.shader.is_none());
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
        let bounds = bounds.map(|bounds| transformed(&bounds, object.transform));
        self.state.scratch.geometry.places.push(Place {
            centre: bounds.map_or(object.transform.w_axis.truncate(), |bounds| bounds.min.midpoint(bounds.max)),
            bounds: bounds.filter(|_| style.cullable && !setting.subject.plain),
            transparent: object.transparent,
        });
        Ok(())
    }

    fn style(&mut self, setting: &Setting<'a>, material: Option<MaterialId>) -> Result<Style, Trouble> {
        let form = setting.subject.form;
        let material = material.and_then(|material| self.input.assets.material(material));
        let mut key = setting.targets;
        let (mut shader, mut inputs, mut render) = (form.shader, Inputs::of_pass(setting.subject), form.render);
        if let Some(material) = material {
            (shader, inputs) = (Some(material.shader()), Inputs::of_material(material));
            render = RenderState { depth_bias: material.render().depth_bias + render.depth_bias, ..*material.render() };
            for (format, blend) in
                key.colors.iter_mut().flatten().filter(|_| setting.program == SurfaceProgram::Forward)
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
            (shader, inputs) = (Some(self.input.assets.error_shader()), Inputs::default());
        }

        let (asset, shader) = self.shader(shader)?;
        let (Programs::Surface { moves_vertices, .. }, Some(program)) =
            (&shader.programs, program(shader, setting.program))
        else {
            return Err(Trouble::Pass("its shader cannot draw meshes in this kind of pass".into()));
        };
        let inputs = Inputs { view: setting.view, once: form.once, ..inputs };
        let slots = self.slots(asset, program, &inputs)?;
        self.fill_slots(asset, program, &inputs, slots)?;
        render.stencil = render.stencil.filter(|_| key.depth.is_some_and(|format| format.has_stencil()));
        let key = PipelineKey { shader: asset.id, generation: asset.generation, polygon: render.polygon, ..key };
        Ok(Style { key, slots, render, cullable: !moves_vertices })
    }

    /// The draws that a camera sees: in the host's order, and then those that are sorted, from back to front.
    fn list_visible(&mut self, draws: Span, eye: Option<(Mat4, &Frustum)>, sort_all: bool) -> Span {
        let Drawing { places, order, .. } = &mut self.state.scratch.geometry;
        order.clear();
        for (draw, place) in (draws.start..).zip(places.iter()) {
            let outside = eye.zip(place.bounds).is_some_and(|((_, frustum), bounds)| !frustum.shows(&bounds));
            let sorted = sort_all || place.transparent;
            let view_z = eye.filter(|_| sorted).map_or(0.0, |(view, _)| view.transform_point3(place.centre).z);
            order.extend((!outside).then_some((sorted, view_z, draw)));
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

/// Whether a camera turns the picture over, as a reflection or a left-handed world does.
fn mirrors(CameraUniform { view, proj, .. }: &CameraUniform) -> bool {
    let on_screen = proj.x_axis.truncate().truncate().perp_dot(proj.y_axis.truncate().truncate());
    (Mat3::from_mat4(*view).determinant() < 0.0) != (on_screen < 0.0)
}
