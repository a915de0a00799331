//! The rules that a whole form must meet.
//!
//! A `@shared.` resource has no shape until every hook has run. It passes here, and its form is checked again then.

mod program;

use framewright_compiler::graph::{self, ImageDesc, Size};
use framewright_schema::{Blend, Channel, Diagnostic, PassKind, Phase, ShaderSchema, SlotAccess};

use super::{
    Dispatch, Draw, Form, Geometry, ImageShape, Indirect, Instances, Output, PassList, Shape, Source, View, Work,
    frame::FrameInfo, view::MOST_MIPS,
};
use crate::assets::{ImageKind, ShaderAsset, bad_declaration, check_slot, require};

type Checked = Result<(), Diagnostic>;

/// A channel's shape, if a pass of `list` can use it in `phase`. The host fills the channels, so it may at any time.
#[inline(always)]
pub(super) fn channel_shape(
    list: &PassList,
    frame: &FrameInfo,
    channel: Channel,
    phase: Phase,
) -> Result<ImageShape, Diagnostic> {
    let format = frame.channels[channel as usize];
    let format = format.ok_or_else(|| bad_declaration(format!("this host does not provide `{channel}`")))?;
    let first = channel.valid_from();
    require!(
        phase >= first || list.feature().is_none(),
        "`{channel}` holds nothing yet in `{phase}`; use `{first}` or a later phase"
    );
    let flat = ImageDesc::scaled(format, 1.0);
    Ok(match channel {
        Channel::Environment => {
            ImageShape::new(ImageDesc { kind: graph::ImageKind::Cube, layers: 6, mips: MOST_MIPS, ..flat }, false)
        }
        _ => ImageShape::new(flat, true),
    })
}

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
        let image = match &view.shape {
            Shape::Unknown => return Ok(None),
            Shape::Image(image) => image,
            Shape::Buffer(_) => {
                return Err(bad_declaration(format!("{} is a buffer, but this takes an image", self.name(view))));
            }
        };
        if let Some(mip) = view.mip {
            require!(
                mip < image.desc.mips.into(),
                "{} has no mip {mip}: it has {}, counted from 0; raise its `mips`",
                self.name(view),
                image.desc.mips
            );
        }
        if let Some(layer) = view.layer {
            require!(image.is_array, "{} has no `layers`, so it takes no `layer`", self.name(view));
            require!(
                layer < image.desc.layers.into(),
                "{} has no layer {layer}: it has {}, counted from 0",
                self.name(view),
                image.desc.layers
            );
        }
        require!(
            image.history || !view.previous,
            "`previous` needs a target with `history = true`, which {} is not",
            self.name(view)
        );
        Ok(Some(image))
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
            let Some(image) = self.image(view)? else { continue };
            let (format, kind) = (image.desc.format, if view.layer.is_some() { ImageKind::D2 } else { image.kind() });
            check_slot(slot, format, kind)
                .map_err(|problem| bad_declaration(format!("{} {problem}", self.name(view))))?;
            let support = self.frame.device.support(format);
            require!(written || support.sampled, "this device cannot read `{format}` in a shader");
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
                let shape = channel_shape(self.list, self.frame, Channel::Depth, self.form.phase).map_err(explain)?;
                self.form.depth = Some(View::whole(Source::Channel(Channel::Depth), shape.into()));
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
        require!(
            !stencil || format.has_stencil(),
            "{} is `{format}`, which has no stencil; this needs `depth32float-stencil8`",
            self.name(view)
        );
        Ok(())
    }

    #[inline]
    fn geometry(&self) -> Checked {
        match &self.form.work {
            Work::Geometry(Geometry { draw: Draw::Mesh { instances, .. }, .. }) => {
                require!(self.shader.is_some(), "a built-in mesh needs a shader or a material");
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
