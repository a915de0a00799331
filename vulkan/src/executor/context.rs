//! What a pass's callback can see and record.

use ash::vk;

use super::{bound::Bound, queries::Tally, shared::Shared, slot::Slot, targets::Targets};
use crate::{
    BufferRange, Descriptor, Device, DrawState, Error, PassResources, Pipeline, Result,
    commands::Commands,
    convert,
    error::{ensure, out_of_line},
    graph::{Binding, Extent, PassId, Plan, Queue, Rect, Span, Usage},
};

/// One pass for one camera. A graphics pass is inside its render pass, with its viewport and scissor set.
///
/// A resource is named by its position among the pass's uses. Nothing that an earlier pass bound can be relied on,
/// but binding it again costs no command. The methods are safe because only the callback of the unsafe
/// [`Executor::record`](crate::Executor::record) has one of these, and its contract covers what they are given.
pub struct PassContext<'a> {
    /// The pass.
    pub pass: PassId,
    /// The tag that it was declared with.
    pub tag: u64,
    /// The camera, unless it runs once a frame.
    pub camera: Option<usize>,
    /// The part of its attachments that a graphics pass may touch.
    pub scissor: Rect,
    /// The size of a graphics pass's viewport: that of its attachments, or their [area](PassContext::area).
    pub size: [u32; 2],
    /// The executor's own images and buffers, its samplers, and room for this frame's uniforms.
    pub resources: PassResources<'a>,
    pub(super) shared: &'a Shared<'a>,
    /// These three are `shared`'s, kept here because every pass reads them.
    pub(super) device: &'a Device,
    pub(super) plan: &'a Plan,
    pub(super) targets: &'a Targets,
    pub(super) commands: Commands<'a>,
    /// In [`Plan::bindings`].
    pub(super) bindings: Span,
    pub(super) bound: &'a mut Bound,
    pub(super) tally: Option<Tally<'a>>,
    /// Whether draws can be recorded now, or else whether they go into [parts](PassContext::split).
    pub(super) rendering: bool,
    pub(super) is_split: bool,
    pub(super) depth_is_read_only: bool,
}

/// All that tells one graphics pass's context from another's.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub pass: PassId,
    tag: u64,
    camera: Option<usize>,
    scissor: Rect,
    size: [u32; 2],
    pub bindings: Span,
    depth_is_read_only: bool,
}

impl<'a> PassContext<'a> {
    /// A context that is at no pass yet.
    #[inline]
    pub(super) fn new(shared: &'a Shared<'a>, commands: Commands<'a>, queue: Queue, bound: &'a mut Bound) -> Self {
        Self {
            pass: PassId(0),
            tag: 0,
            camera: None,
            scissor: Rect::default(),
            size: [0; 2],
            resources: PassResources::new(shared.resources, queue),
            shared,
            device: shared.resources.device(),
            plan: &shared.compiled.plan,
            targets: shared.targets,
            commands,
            bindings: Span::default(),
            bound,
            tally: None,
            rendering: false,
            is_split: false,
            depth_is_read_only: false,
        }
    }

    pub(super) fn place(&self) -> Place {
        let Self { pass, tag, camera, scissor, size, bindings, depth_is_read_only, .. } = *self;
        Place { pass, tag, camera, scissor, size, bindings, depth_is_read_only }
    }

    /// Moves into the render pass of another context.
    pub(super) fn enter(&mut self, place: Place) {
        (self.pass, self.tag, self.camera, self.scissor) = (place.pass, place.tag, place.camera, place.scissor);
        (self.size, self.bindings, self.depth_is_read_only) = (place.size, place.bindings, place.depth_is_read_only);
        self.rendering = true;
    }

    #[inline(always)]
    pub(super) fn set_viewport_and_scissor(&mut self) {
        self.bound.set_viewport(self.commands, self.size);
        self.bound.set_scissor(self.commands, self.scissor);
    }

    /// The device.
    pub fn device(&self) -> &'a Device {
        self.device
    }

    /// For any other command. What was bound is forgotten, so ask again after going back to the methods here.
    pub fn raw(&mut self) -> (&'a ash::Device, vk::CommandBuffer) {
        self.bound.forget();
        (self.commands.device, self.commands.raw)
    }

    /// How many uses the pass declared.
    pub fn use_count(&self) -> usize {
        self.bindings.len as usize
    }

    /// How a use was resolved: its part of the resource, and its state.
    #[inline]
    pub fn binding(&self, used: usize) -> Result<&'a Binding> {
        Ok(&self.plan.bindings[self.binding_index(used)?])
    }

    #[inline(always)]
    fn binding_index(&self, used: usize) -> Result<usize> {
        let count = self.use_count();
        ensure!(used < count, "use {used} was asked for, but the pass declared {count}");
        Ok(self.bindings.start as usize + used)
    }

    /// What a used resource is, for this camera.
    #[inline]
    pub fn extent(&self, used: usize) -> Result<Extent> {
        Ok(self.plan.physicals[self.binding(used)?.physical.index()].extent)
    }

    /// The width, height and depth of a used image's first used mip. Of a [dynamic](crate::graph::Size::Dynamic) image,
    /// it is the part that holds this frame's picture.
    pub fn area(&self, used: usize) -> Result<[u32; 3]> {
        let binding = self.binding(used)?;
        let resource = self.plan.physicals[binding.physical.index()].resource;
        let area = self.shared.frame.area(resource, self.camera.unwrap_or(0), binding.range.mip);
        area.ok_or_else(|| Error::Invalid(format!("use {used} is not an image")))
    }

    /// A used image.
    pub fn image(&self, used: usize) -> Result<vk::Image> {
        match self.targets.slot(self.binding(used)?.physical) {
            Slot::Image { raw, .. } => Ok(raw),
            _ => Err(Error::Invalid(format!("use {used} is not an image"))),
        }
    }

    /// The layout that a used image is in.
    pub fn layout(&self, used: usize) -> Result<vk::ImageLayout> {
        Ok(convert::layout(self.binding(used)?.state.layout))
    }

    /// A view of the used part of an image, of the type that its kind and layers suggest. Shaders get no stencil.
    #[inline]
    pub fn view(&mut self, used: usize) -> Result<vk::ImageView> {
        self.targets.view(&self.resources, self.binding(used)?, None)
    }

    /// Like [`PassContext::view`], of another type.
    #[inline]
    pub fn view_as(&mut self, used: usize, view_type: vk::ImageViewType) -> Result<vk::ImageView> {
        self.targets.view(&self.resources, self.binding(used)?, Some(view_type))
    }

    /// A used buffer, or the one that an acceleration structure lies in.
    #[inline]
    pub fn buffer(&self, used: usize) -> Result<BufferRange> {
        match self.targets.slot(self.binding(used)?.physical) {
            Slot::Buffer { range, .. } | Slot::Structure { range, .. } => Ok(range),
            _ => Err(Error::Invalid(format!("use {used} is not a buffer"))),
        }
    }

    /// A used acceleration structure.
    pub fn structure(&self, used: usize) -> Result<vk::AccelerationStructureKHR> {
        match self.targets.slot(self.binding(used)?.physical) {
            Slot::Structure { raw, .. } => Ok(raw),
            _ => Err(Error::Invalid(format!("use {used} is not an acceleration structure"))),
        }
    }

    /// The device address of a used buffer or acceleration structure. A host's buffer must have been made to have one.
    pub fn address(&self, used: usize) -> Result<vk::DeviceAddress> {
        let Slot::Structure { raw, .. } = self.targets.slot(self.binding(used)?.physical) else {
            // SAFETY: the caller of `record` vouches for what passes ask of a host's buffers.
            return unsafe { self.device.address(self.buffer(used)?) };
        };
        let info = vk::AccelerationStructureDeviceAddressInfoKHR::default().acceleration_structure(raw);
        // SAFETY: the structure lives until the frame has finished.
        Ok(unsafe { self.device.structures()?.get_acceleration_structure_device_address(&info) })
    }

    /// The descriptor for a sampled, storage, uniform, input or traced use.
    #[inline(always)]
    pub fn descriptor(&mut self, used: usize) -> Result<Descriptor> {
        self.describe(used, None)
    }

    /// Like [`PassContext::descriptor`], with another type of view if it is an image.
    #[inline(always)]
    pub fn descriptor_as(&mut self, used: usize, view_type: vk::ImageViewType) -> Result<Descriptor> {
        self.describe(used, Some(view_type))
    }

    // A descriptor that a call returns through memory stalls the loads that copy it, so each is put together here.
    #[inline(always)]
    fn describe(&mut self, used: usize, view_type: Option<vk::ImageViewType>) -> Result<Descriptor> {
        let index = self.binding_index(used)?;
        if let Some(known) = self.targets.descriptors.get(index, view_type) {
            return Ok(known);
        }
        let binding = &self.plan.bindings[index];
        Ok(match (binding.usage, self.targets.slot(binding.physical)) {
            (Usage::Sampled, _) => {
                Descriptor::SampledImage(self.find_view(index, view_type)?, convert::layout(binding.state.layout))
            }
            (Usage::Uniform, Slot::Buffer { range, .. }) => Descriptor::UniformBuffer(range),
            (Usage::StorageRead | Usage::StorageWrite, Slot::Buffer { range, .. }) => Descriptor::StorageBuffer(range),
            (Usage::StorageRead | Usage::StorageWrite, _) => {
                Descriptor::StorageImage(self.find_view(index, view_type)?)
            }
            (Usage::Input, _) => Descriptor::InputAttachment(self.find_view(index, view_type)?),
            (Usage::Traced, Slot::Structure { raw, .. }) => Descriptor::Structure(raw),
            (usage, _) => {
                return Err(out_of_line(|| {
                    Error::Invalid(format!("use {used} is {usage:?}, which has no descriptor"))
                }));
            }
        })
    }

    /// The view for one of the plan's bindings, which is kept at hand if it is sampled.
    #[inline(never)]
    fn find_view(&self, index: usize, view_type: Option<vk::ImageViewType>) -> Result<vk::ImageView> {
        let binding = &self.plan.bindings[index];
        let view = self.targets.view(&self.resources, binding, view_type)?;
        if binding.usage == Usage::Sampled {
            self.targets.descriptors.keep(index, view_type, view, convert::layout(binding.state.layout));
        }
        Ok(view)
    }

    /// Binds a pipeline, with [`DrawState::PLAIN`] if it draws.
    #[inline(always)]
    pub fn bind(&mut self, pipeline: &Pipeline) {
        self.bind_with(pipeline, &DrawState::PLAIN);
    }

    /// Binds a pipeline and its state. A depth attachment that the pass only reads is never written.
    #[inline(always)]
    pub fn bind_with(&mut self, pipeline: &Pipeline, state: &DrawState) {
        self.bound.bind_pipeline(self.commands, &pipeline.interface);
        if self.rendering {
            self.bound.set_draw_state(self.commands, state, self.depth_is_read_only);
        }
    }

    /// Fills every binding of the bound pipeline, in order. Only those that change are recorded. A device without
    /// push descriptors gets a set from a pool instead, whenever any of them changes.
    #[inline(always)]
    pub fn push_descriptors(&mut self, descriptors: &[Descriptor]) -> Result<()> {
        self.bound.push_descriptors(self.device, self.commands, descriptors)
    }

    /// Changes one binding, and keeps the others as they were last pushed. It gives `false`, and does nothing, unless
    /// that binding has been pushed since the pipeline was bound.
    #[inline(always)]
    pub fn change_descriptor(&mut self, binding: usize, descriptor: Descriptor) -> Result<bool> {
        self.bound.change_descriptor(self.device, self.commands, binding, descriptor)
    }

    /// Sets all of the bound pipeline's push constants.
    #[inline]
    pub fn push_constants(&mut self, data: &[u8]) -> Result<()> {
        let (pipeline, given) = (&self.bound.pipeline, data.len());
        let expected = pipeline.push_bytes as usize;
        ensure!(given == expected, "{given} bytes of push constants were given, but the bound pipeline has {expected}");
        if given > 0 {
            // SAFETY: see `Commands`. The range is the layout's own.
            unsafe {
                self.commands.device.cmd_push_constants(
                    self.commands.raw,
                    pipeline.layout,
                    pipeline.push_stages,
                    0,
                    data,
                )
            };
        }
        Ok(())
    }

    /// Narrows the following draws to the part of `rect` that is inside the pass's own scissor.
    pub fn set_scissor(&mut self, rect: Rect) {
        let side = |start: u32, length: u32, low: u32, room: u32| {
            let [start, end] = [start, start.saturating_add(length)].map(|edge| edge.clamp(low, low + room));
            (start, end - start)
        };
        let (x, width) = side(rect.x, rect.width, self.scissor.x, self.scissor.width);
        let (y, height) = side(rect.y, rect.height, self.scissor.y, self.scissor.height);
        self.bound.set_scissor(self.commands, Rect { x, y, width, height });
    }

    /// Binds vertex buffers, from binding 0.
    #[inline]
    pub fn bind_vertices(&mut self, ranges: &[BufferRange]) {
        self.bound.bind_vertices(self.commands, ranges);
    }

    /// Binds an index buffer.
    #[inline]
    pub fn bind_indices(&mut self, range: BufferRange, index_type: vk::IndexType) {
        self.bound.bind_indices(self.commands, range, index_type);
    }

    /// Counts the fragments that pass every test from here to the end of this graphics pass, if
    /// [`Queries::samples`](crate::Queries::samples) is set. A pass that is [split](PassContext::split) or multiview has no count.
    pub fn count_samples(&mut self) {
        let has_one_view = || !self.shared.frame.passes()[self.pass.index()].multiview;
        if let Some(tally) = self.tally.as_mut().filter(|_| self.rendering && has_one_view()) {
            tally.start_counting(self.commands);
        }
    }
}
