//! The rules that a whole form must meet.
//!
//! A `@shared.` resource has no shape until every hook has run. It passes here, and its form is checked again then.

mod images;
mod program;

use framewright_compiler::graph::{ImageDesc, Size};
use framewright_schema::{Blend, Channel, Diagnostic, Format, PassKind, ShaderSchema, SlotAccess};
use images::check_image;
pub(super) use images::{channel_in_phase, channel_view, check_input};

use super::{
    DepthNeed, Dispatch, Draw, Form, Geometry, ImageShape, Indirect, Instances, Output, PassList, Shape, Source,
    SurfaceProgram, View, Work, frame::FrameInfo,
};
use crate::assets::{ImageKind, ShaderAsset, bad_declaration, require};

type Checked = Result<(), Diagnostic>;

pub(super) struct Checker<'a> {
    pub list: &'a mut PassList,
    pub form: &'a mut Form,
    pub frame: &'a FrameInfo,
    pub shader: Option<&'a ShaderAsset>,
}

impl<'a> Checker<'a> {
    /// Checks the pass, and fills in what follows from the rest of it.
    #[inline]
    pub fn run(mut self) -> Checked {
        let schema = self.shader.and_then(|shader| shader.schema.as_deref());
        schema.map_or(Ok(()), |schema| self.slots(schema))?;
        if let Work::Compute(dispatch) = &self.form.work {
            self.form.work = Work::Compute(self.dispatch(*dispatch, schema)?);
        } else {
            self.outputs()?;
            self.depth()?;
            self.geometry()?;
        }
        let compiled = self.shader.and_then(|shader| shader.compiled.as_ref());
        let program = compiled.map(|shader| self.program(shader)).transpose()?;
        if let Some((schema, program)) = schema.zip(program) {
            if !schema.buffers.is_empty() || schema.textures.iter().any(|slot| slot.format.is_some()) {
                self.bindings(schema, program)?;
            }
            self.results(program)?;
        }
        if self.form.once {
            self.once(compiled)?;
        }
        self.form.unbounded = self.reason_for_no_bounds(program);
        Ok(())
    }

    fn name(&self, view: &View) -> String {
        self.list.describe(view)
    }

    /// The image's shape, once the view's mip, layer and history are known to exist.
    #[inline]
    fn image<'v>(&self, view: &'v View) -> Result<Option<&'v ImageShape>, Diagnostic> {
        check_image(view, &|| self.name(view))
    }

    /// The buffer's size, if it is known.
    fn buffer(&self, view: &View) -> Result<Option<u32>, Diagnostic> {
        require!(view.image().is_none(), "{} is an image, but this takes a buffer from `ctx.buffer`", self.name(view));
        let whole = view.mip.is_none() && view.layer.is_none() && !view.previous && view.reach.is_none();
        require!(whole, "{} is a buffer, so it takes no `mip`, `layer`, `previous` or `reach`", self.name(view));
        Ok(if let Shape::Buffer(buffer) = view.shape { Some(buffer.size) } else { None })
    }

    /// Checks that `view` can be written, and that no other slot or output of the pass writes it too.
    #[inline]
    fn writable<'v>(&self, view: &View, others: impl Iterator<Item = &'v View>) -> Checked {
        let read_only =
            matches!(view.source, Source::Texture(_) | Source::Lights | Source::Channel(Channel::Environment));
        require!(!read_only, "{} can only be read; write to a `ctx.target` or a `ctx.buffer`", self.name(view));
        require!(!view.previous, "last frame's {} can only be read; leave `previous` out", self.name(view));
        require!(view.reach.is_none(), "`reach` says how far an input is read, but {} is written", self.name(view));
        for other in others {
            require!(!view.overlaps(other), "this pass writes {} twice; give each output its own", self.name(view));
        }
        Ok(())
    }

    #[inline]
    fn slots(&mut self, schema: &ShaderSchema) -> Checked {
        let first = self.form.textures.range().start;
        for (index, slot) in schema.textures.iter().enumerate() {
            let written = slot.access != SlotAccess::Read;
            let view = &mut self.list.views[first + index];
            if view.source == Source::Nothing {
                continue;
            }
            view.mip = view.mip.or(written.then_some(0));
            let view = &self.list.views[first + index];
            if written {
                let earlier = schema.textures.iter().zip(&self.list.views[first..first + index]);
                let stored = earlier.filter(|(slot, _)| slot.access != SlotAccess::Read).map(|(_, view)| view);
                self.writable(view, stored.chain(self.list.outputs(self.form).iter().map(|output| &output.view)))?;
            }
            check_input(slot, view, || self.name(view))?;
            let Some(format) = view.image().map(|image| image.desc.format) else { continue };
            let support = self.frame.device.support(format);
            // A texture in a format with no name is decoded, or else refused, when it is uploaded.
            let is_sampled = support.sampled || matches!((view.source, format), (Source::Texture(_), Format::Other(_)));
            require!(written || is_sampled, "this device cannot read `{format}` in a shader");
            require!(
                !written || support.storage,
                "this device cannot store to `{format}`; `rgba16float` and `r32uint` always work"
            );
        }
        let buffers = schema.buffers.iter().zip(self.list.buffers(self.form));
        for (index, (slot, view)) in buffers.clone().enumerate().filter(|(_, (_, view))| view.source != Source::Nothing)
        {
            self.buffer(view)?;
            if slot.access != SlotAccess::Read {
                let earlier = buffers.clone().take(index).filter(|(slot, _)| slot.access != SlotAccess::Read);
                self.writable(view, earlier.map(|(_, view)| view))?;
            }
        }
        Ok(())
    }

    /// Narrows a view to the one mip and layer that a fragment or geometry pass draws into.
    #[inline]
    fn narrow(view: &mut View) {
        view.mip = view.mip.or(Some(0));
        view.layer = view.layer.or(view.image().filter(|image| image.is_array).map(|_| 0));
    }

    /// Checks an image that is drawn into, beside the outputs that come before it.
    #[inline]
    fn attachment<'v>(&self, view: &'v View, earlier: &[Output]) -> Result<Option<&'v ImageShape>, Diagnostic> {
        self.writable(view, earlier.iter().map(|output| &output.view))?;
        let Some(image) = self.image(view)? else { return Ok(None) };
        require!(image.kind() != ImageKind::D3, "{} is 3D, so only a compute pass can write it", self.name(view));
        require!(
            self.frame.device.support(image.desc.format).attachment,
            "this device cannot draw into `{}`",
            image.desc.format
        );
        for Output { view: other, .. } in earlier {
            require!(
                other.image().is_none() || drawn_size(other) == drawn_size(view),
                "{} and {} can differ in size; one pass draws at one `scale` or `size`, and one `mip`",
                self.name(other),
                self.name(view)
            );
            let Some(first) = other.image() else { continue };
            // One sample of the scene's depth can be taken for outputs that have no more, and it can be scaled up.
            let is_depth = image.desc.format.is_depth();
            require!(
                first.desc.samples == image.desc.samples || (is_depth && first.desc.samples == 1),
                "{} has {} samples and {} has {}; give them the same `samples`{}",
                self.name(other),
                first.desc.samples,
                self.name(view),
                image.desc.samples,
                if is_depth { ", or set `depth` to false" } else { "" }
            );
            require!(
                !self.frame.host.is_scaled
                    || first.follows_scale() == image.follows_scale()
                    || view.source == Source::Channel(Channel::Depth),
                "the render scale shrinks only one of {} and {}; give the target `fullSize = true`, or take that away",
                self.name(other),
                self.name(view)
            );
        }
        Ok(Some(image))
    }

    #[inline]
    fn outputs(&mut self) -> Checked {
        self.list.outputs[self.form.outputs.range()].iter_mut().for_each(|output| Self::narrow(&mut output.view));
        let outputs = self.list.outputs(self.form);
        require!(
            !outputs.is_empty() || self.form.kind() == PassKind::Geometry,
            "a fragment pass needs `outputs`, such as {{ {{ target = \"@scene.shaded\" }} }}"
        );
        for (index, Output { view, blend }) in outputs.iter().enumerate() {
            let Some(&ImageShape { desc: ImageDesc { format, .. }, .. }) = self.attachment(view, &outputs[..index])?
            else {
                continue;
            };
            require!(
                !format.is_depth(),
                "{} holds depth, not colour; a geometry pass writes it as its `depth`",
                self.name(view)
            );
            if *blend != Blend::Replace {
                require!(
                    !format.is_integer(),
                    "{} is `{format}`, and integers cannot blend; use \"replace\"",
                    self.name(view)
                );
                require!(
                    self.frame.device.support(format).blend,
                    "this device cannot blend `{format}`; use `rgba16float`"
                );
            }
        }
        Ok(())
    }

    #[inline]
    fn depth(&mut self) -> Checked {
        let (stencil, geometry) = (self.form.render.stencil.is_some(), self.form.kind() == PassKind::Geometry);
        if !stencil && !geometry {
            require!(self.form.depth.is_none(), "a fragment pass uses `depth` only for a `stencil` test");
            return Ok(());
        }
        let outputs = self.list.outputs(self.form);
        if self.form.default_depth {
            if outputs.iter().any(|output| output.view.shape == Shape::Unknown) {
                return Ok(());
            }
            let camera_sized = outputs.iter().all(|output| drawn_size(&output.view) == Some((Size::Scaled(1.0), 0)));
            if stencil || (camera_sized && self.form.phase >= Channel::Depth.valid_from()) {
                let explain = |error: Diagnostic| {
                    let (need, other) =
                        if stencil { ("its stencil test", "") } else { ("its depth test", ", or to false") };
                    bad_declaration(format!(
                        "{}. This pass needs it for {need}; set `depth` to a target of your own{other}",
                        error.message
                    ))
                };
                let depth = channel_in_phase(self.list, self.frame, Channel::Depth, self.form.phase);
                self.form.depth = Some(depth.map_err(explain)?);
            }
        }
        self.form.depth.iter_mut().for_each(Self::narrow);
        let Some(view) = &self.form.depth else {
            require!(!stencil, "a stencil test needs a `depth` with a stencil; leave `depth` out to use the scene's");
            require!(!outputs.is_empty(), "this pass has neither `outputs` nor a `depth`, so it draws into nothing");
            return Ok(());
        };
        let Some(&ImageShape { desc: ImageDesc { format, .. }, .. }) = self.attachment(view, outputs)? else {
            return Ok(());
        };
        require!(
            format.is_depth(),
            "`depth` takes a format such as `depth32float`, but {} is `{format}`",
            self.name(view)
        );
        if view.source == Source::Channel(Channel::Depth) && !self.list.is_supplier {
            let is_full = |output: &Output| output.view.image().is_some_and(|image| image.full_size);
            if self.frame.host.is_scaled && outputs.first().is_some_and(is_full) {
                self.form.depth_need = DepthNeed::FullSize;
            } else if stencil && self.frame.host.supplies(Channel::Depth) && self.list.feature().is_some() {
                self.form.depth_need = DepthNeed::Stencil;
            }
        }
        require!(
            !stencil || format.has_stencil() || self.form.depth_need != DepthNeed::Nothing,
            "{} is `{format}`, which has no stencil; this needs `depth32float-stencil8`",
            self.name(view)
        );
        Ok(())
    }

    #[inline]
    fn geometry(&mut self) -> Checked {
        if let Work::Geometry(geometry) = &mut self.form.work
            && self.form.outputs.range().is_empty()
        {
            require!(geometry.finish.is_none(), "`finish` makes the values of `outputs`, so the pass needs some");
            if self.form.shader.is_none() {
                geometry.program = SurfaceProgram::Depth;
            }
        }
        match &self.form.work {
            Work::Geometry(Geometry {
                draw: Draw::Scene(_), program: SurfaceProgram::Forward, finish: None, ..
            }) if self.form.shader.is_none() => {
                let outputs = self.list.outputs(self.form);
                let is_integer = outputs[0].view.image().is_some_and(|image| image.desc.format.is_integer());
                require!(
                    outputs.len() == 1 && !is_integer,
                    "each object's own material gives one colour; to write anything else, add a `finish`"
                );
                Ok(())
            }
            Work::Geometry(Geometry { draw: Draw::Mesh { instances, .. }, claims, .. }) => {
                require!(self.form.shader.is_some(), "a `mesh` needs a shader or a material");
                require!(!claims, "`claim` takes objects from the host, so it does not go with `mesh`");
                require!(
                    self.form.selection.is_none(),
                    "`select` picks from `geometry`, so it does not go with `mesh`"
                );
                if let Instances::Indirect(indirect) = instances { self.indirect(indirect, 4) } else { Ok(()) }
            }
            _ => Ok(()),
        }
    }

    fn indirect(&self, Indirect { buffer, offset }: &Indirect, bytes: u32) -> Checked {
        require!(buffer.source != Source::Lights, "`indirect` takes a buffer from `ctx.buffer`");
        require!(offset.is_multiple_of(4), "`offset` takes a multiple of 4, but got {offset}");
        let Some(size) = self.buffer(buffer)? else { return Ok(()) };
        require!(
            offset.checked_add(bytes).is_some_and(|end| end <= size),
            "`indirect` reads {bytes} bytes at offset {offset}, but {} has only {size}",
            self.name(buffer)
        );
        Ok(())
    }

    fn dispatch(&self, dispatch: Dispatch, schema: Option<&ShaderSchema>) -> Result<Dispatch, Diagnostic> {
        match (&dispatch, schema) {
            (Dispatch::Groups(groups), _) => {
                let most = self.frame.device.groups;
                require!(
                    within(*groups, most),
                    "`dispatch` asks for {groups:?} groups; this device takes up to {most:?}"
                );
            }
            (Dispatch::Indirect(indirect), _) => self.indirect(indirect, 12)?,
            (Dispatch::Over(View { source: Source::Nothing, .. }), Some(schema)) => {
                let slots = schema.textures.iter().zip(self.list.textures(self.form));
                let mut written = slots.filter(|(slot, view)| slot.format.is_some() && view.source != Source::Nothing);
                return match (written.next(), written.next()) {
                    (Some((_, view)), None) => Ok(Dispatch::Over(*view)),
                    _ => Err(bad_declaration(
                        "without exactly one output image, a compute pass needs a `dispatch`: \
                         { x, y, z }, { over = target } or { indirect = buffer }"
                            .into(),
                    )),
                };
            }
            (Dispatch::Over(view), _) => {
                require!(view.source != Source::Channel(Channel::Environment), "`over` cannot take the environment");
                self.image(view)?;
            }
        }
        Ok(dispatch)
    }
}

/// Equal for two views exactly when they have the same size for every camera.
fn drawn_size(view: &View) -> Option<(Size, u32)> {
    let (image, mip) = (view.image()?, view.mip.unwrap_or(0));
    Some(match image.desc.size {
        Size::Fixed(size) => (Size::Fixed(image.kind().mip_size(size, mip)), 0),
        scaled => (scaled, mip),
    })
}

fn within(counts: [u32; 3], most: [u32; 3]) -> bool {
    counts.iter().zip(most).all(|(&count, most)| count <= most)
}
