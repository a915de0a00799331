//! The image or buffer behind each of a plan's physicals.

use ash::vk;

use super::{
    descriptors::Descriptors,
    needs,
    program::Program,
    renderings::Resolved,
    slot::{Owner, Slot},
    transients::Transients,
};
use crate::{
    Bind, BufferRange, Device, Error, HostBuffer, HostImage, HostStructure, KEEP_FRAMES, Resources, Result, Target,
    convert,
    error::ensure,
    graph::{
        Attachment, Barrier, Binding, Compiled, Declarations, Extent, ImageInfo, ImageKind, Origin, Physical,
        PhysicalId, Plan, ResourceId, State, Usage, Usages,
    },
    resources::image::{Image, ViewKey},
    resting,
};

struct Borrowed {
    image: Image,
    identity: u64,
    last_used: u64,
}

/// An import that the plan touches.
struct Import {
    /// Its resource and camera.
    key: (ResourceId, usize),
    physical: PhysicalId,
    /// What it was last bound to, if its slot holds for as long as it is bound to that.
    lasting: Option<Target>,
    is_bound: bool,
}

pub(super) struct Targets {
    pub transients: Transients,
    pub descriptors: Descriptors,
    /// The plan that the transient part of the lists below is for, or 0.
    plan: u64,
    /// How many plans it has adopted.
    pub edition: u64,
    slots: Vec<Slot>,
    /// One for each of the plan's attachments.
    attachment_views: Vec<vk::ImageView>,
    /// In order of their keys.
    imports: Vec<Import>,
    imported_attachments: Vec<usize>,
    /// Whether an import has changed since the views and the program were filled in.
    stale: bool,
    /// [`Resources::destroyed`] when the imports were bound.
    destroyed: u64,
    borrowed: Vec<Borrowed>,
}

impl Targets {
    pub fn new() -> Self {
        Self {
            transients: Transients::new(),
            descriptors: Descriptors::default(),
            plan: 0,
            edition: 0,
            slots: Vec::new(),
            attachment_views: Vec::new(),
            imports: Vec::new(),
            imported_attachments: Vec::new(),
            stale: true,
            destroyed: 0,
            borrowed: Vec::new(),
        }
    }

    #[inline]
    pub fn slot(&self, physical: PhysicalId) -> Slot {
        self.slots[physical.index()]
    }

    /// A view of what a binding uses, of the type that suits it unless one is given.
    #[inline]
    pub fn view(
        &self,
        resources: &Resources,
        binding: &Binding,
        view_type: Option<vk::ImageViewType>,
    ) -> Result<vk::ImageView> {
        self.view_with(resources, binding.physical, view_type, |info| {
            let is_drawn = binding.usage.is_attachment() && binding.usage != Usage::Input;
            ViewKey {
                range: binding.range,
                view_type: view_type
                    .unwrap_or_else(|| convert::view_type(info.kind, binding.range.layers, binding.usage)),
                aspects: if is_drawn { convert::aspects(info.format) } else { convert::read_aspect(info.format) },
                slices: false,
            }
        })
    }

    #[inline]
    fn attachment_view(&self, resources: &Resources, attachment: &Attachment) -> Result<vk::ImageView> {
        self.view_with(resources, attachment.binding.physical, None, |info| ViewKey {
            range: attachment.view,
            view_type: convert::view_type(ImageKind::D2, attachment.view.layers, Usage::Color),
            aspects: convert::aspects(info.format),
            slices: info.kind == ImageKind::D3,
        })
    }

    pub fn whole_view(
        &self,
        resources: &Resources,
        plan: &Plan,
        resource: ResourceId,
        camera: usize,
    ) -> Result<Option<vk::ImageView>> {
        ensure!(self.plan == plan.id, "views are those of the plan that the last frame began with");
        let missing = || Error::Invalid(format!("there is no resource {} for camera {camera}", resource.0));
        let id = plan.declared(resource, camera).ok_or_else(missing)?;
        let Physical { extent, usages, .. } = plan.physicals[id.index()];
        let mut derived = plan.physicals.iter().rev().take_while(|it| it.origin != Origin::Declared);
        let is_one_image = derived.all(|it| it.resource != resource);
        ensure!(
            is_one_image,
            "a pass reads resource {} as it writes it, so no one view serves all its uses",
            resource.0
        );
        let by_shaders = [Usage::Sampled, Usage::StorageRead, Usage::StorageWrite];
        let Some(usage) = by_shaders.into_iter().find(|&usage| usages.contains(usage)) else { return Ok(None) };
        let range = extent.whole();
        let view = self.view_with(resources, id, None, |info| ViewKey {
            range,
            view_type: convert::view_type(info.kind, range.layers, usage),
            aspects: convert::read_aspect(info.format),
            slices: false,
        });
        view.map(Some)
    }

    #[inline(always)]
    fn view_with(
        &self,
        resources: &Resources,
        physical: PhysicalId,
        view_type: Option<vk::ImageViewType>,
        key: impl FnOnce(&ImageInfo) -> ViewKey,
    ) -> Result<vk::ImageView> {
        let Slot::Image { owner, only_view, .. } = self.slot(physical) else {
            return Err(Error::Invalid("a buffer has no image view".into()));
        };
        if only_view != vk::ImageView::null() && view_type.is_none_or(|it| it == vk::ImageViewType::TYPE_2D) {
            return Ok(only_view);
        }
        let image = match owner {
            Owner::Transient(index) => self.transients.image(index),
            Owner::Resources(id) => resources.image(id)?,
            Owner::Host(index) => &self.borrowed[index as usize].image,
        };
        image.view(resources.device(), key(&image.info))
    }

    /// Finds all that frame `now` needs, so that recording its steps cannot fail.
    #[inline]
    pub fn prepare<'a>(
        &mut self,
        device: &Device,
        resources: &mut Resources,
        (frame, compiled): (&Declarations, &Compiled),
        binds: impl Iterator<Item = &'a Bind>,
        program: &mut Program,
        now: u64,
    ) -> Result<()> {
        let plan = &compiled.plan;
        if self.transients.sweep(now) || self.plan != plan.id {
            self.adopt(device, resources, (frame, compiled), program, now)?;
        }
        self.borrowed.retain(|borrowed| borrowed.identity != 0 && borrowed.last_used + KEEP_FRAMES > now);
        let intact = std::mem::replace(&mut self.destroyed, resources.destroyed) == resources.destroyed;
        for import in &mut self.imports {
            (import.is_bound, import.lasting) = (false, import.lasting.filter(|_| intact));
        }
        for &Bind { resource, camera, target } in binds {
            let Ok(index) = self.imports.binary_search_by_key(&(resource, camera), |import| import.key) else {
                continue;
            };
            self.imports[index].is_bound = true;
            if self.imports[index].lasting != Some(target) {
                self.bind(device, resources, (frame, plan), index, target, now)?;
            }
        }
        if let Some(import) = self.imports.iter().find(|import| !import.is_bound) {
            return Err(blame(frame, plan, import.physical, Error::Invalid("nothing is bound to it".into())));
        }
        if self.stale { self.fill_in_imports(resources, plan, program) } else { Ok(()) }
    }

    #[inline(never)]
    fn bind(
        &mut self,
        device: &Device,
        resources: &mut Resources,
        (frame, plan): (&Declarations, &Plan),
        import: usize,
        target: Target,
        now: u64,
    ) -> Result<()> {
        let id = self.imports[import].physical;
        let slot = self.import(device, resources, frame, &plan.physicals[id.index()], target, now);
        self.slots[id.index()] = slot.map_err(|error| blame(frame, plan, id, error))?;
        // A readback has a copy for each frame, and a host's image must be seen each frame to keep its views.
        self.imports[import].lasting =
            Some(target).filter(|it| !matches!(it, Target::Readback(_) | Target::HostImage(_)));
        self.stale = true;
        Ok(())
    }

    #[inline(never)]
    fn fill_in_imports(&mut self, resources: &Resources, plan: &Plan, program: &mut Program) -> Result<()> {
        self.descriptors.forget_imports();
        for index in 0..self.imported_attachments.len() {
            let attachment = self.imported_attachments[index];
            self.attachment_views[attachment] = self.attachment_view(resources, &plan.attachments[attachment])?;
        }
        program.import(Resolved {
            device: resources.device(),
            plan,
            slots: &self.slots,
            views: &self.attachment_views,
        });
        self.stale = false;
        Ok(())
    }

    #[inline(never)]
    fn adopt(
        &mut self,
        device: &Device,
        resources: &mut Resources,
        (frame, compiled): (&Declarations, &Compiled),
        program: &mut Program,
        now: u64,
    ) -> Result<()> {
        let plan = &compiled.plan;
        (self.plan, self.edition) = (0, self.edition + 1);
        ensure!(plan.id != 0 && !plan.estimated, "the frame must be compiled with this executor as its `Memory`");
        needs::check(device, frame, compiled)?;
        self.descriptors.reset(plan);
        self.slots.clear();
        self.transients.place(device, frame, plan, now, &mut self.slots)?;

        let imported = |id: &PhysicalId| plan.physicals[id.index()].imported;
        let mut only_by_host = Usages::default();
        only_by_host.insert(Usage::Host);
        let used = |id: &PhysicalId| ![Usages::default(), only_by_host].contains(&plan.physicals[id.index()].usages);
        // A barrier on a buffer names it only to move it between queues.
        let names_it =
            |it: &&Barrier| it.queues.is_some() || plan.physicals[it.physical.index()].extent.image().is_some();
        let touched = (0..plan.physicals.len() as u32).map(PhysicalId).filter(imported).filter(used);
        let moved = plan.barriers.iter().filter(names_it).map(|barrier| barrier.physical).filter(imported);
        self.imports.clear();
        self.imports.extend(touched.chain(moved).map(|id| {
            let Physical { resource, camera, .. } = plan.physicals[id.index()];
            Import { key: (resource, camera.unwrap_or(0).into()), physical: id, lasting: None, is_bound: false }
        }));
        self.imports.sort_unstable_by_key(|import| import.key);
        self.imports.dedup_by_key(|import| import.key);

        self.attachment_views.clear();
        self.imported_attachments.clear();
        for (index, attachment) in plan.attachments.iter().enumerate() {
            let view = if imported(&attachment.binding.physical) {
                self.imported_attachments.push(index);
                vk::ImageView::null()
            } else {
                self.attachment_view(resources, attachment)?
            };
            self.attachment_views.push(view);
        }

        program.derive(Resolved { device, plan, slots: &self.slots, views: &self.attachment_views });
        self.plan = plan.id;
        Ok(())
    }

    fn import(
        &mut self,
        device: &Device,
        resources: &mut Resources,
        frame: &Declarations,
        physical: &Physical,
        target: Target,
        now: u64,
    ) -> Result<Slot> {
        match (physical.extent, target) {
            (Extent::Image(info), Target::Image(id)) => {
                let image = resources.image(id)?;
                ensure!(image.info == info, "it is declared as {info:?}, but bound to {:?}", image.info);
                check_usage(convert::image_usage(info.format, physical.usages), image.usage)?;
                let rest = resting(info.format);
                let import = frame.resources().get(physical.resource.index()).and_then(|declared| declared.import);
                let rests = |state: State| state == rest || state == State::resting(rest.layout);
                let rests =
                    import.is_some_and(|it| rests(it.exit) && (rests(it.entry) || it.entry == State::UNDEFINED));
                ensure!(rests, "an owned image enters and leaves the frame in its `resting` state");
                Ok(Slot::imported(image.raw, Owner::Resources(id), image.concurrent))
            }
            (Extent::Image(info), Target::HostImage(host)) => {
                ensure!(host.image != vk::Image::null(), "its image is null");
                let (has, declared) = (host.samples.as_raw(), info.samples);
                ensure!(has == u32::from(declared), "its image has {has} samples, but it is declared with {declared}");
                check_usage(convert::import_usage(info.format, physical.usages), host.usage)?;
                Ok(Slot::imported(host.image, Owner::Host(self.borrow(host, info, now)), host.concurrent))
            }
            (Extent::Buffer(bytes), Target::Buffer(id)) => first_bytes(resources.buffer(id)?, bytes),
            (Extent::Buffer(bytes), Target::Readback(id)) => first_bytes(resources.readback_for(id, now)?, bytes),
            (Extent::Buffer(bytes), Target::HostBuffer(HostBuffer { buffer, offset, usage })) => {
                ensure!(buffer != vk::Buffer::null(), "its buffer is null");
                let lacking = convert::buffer_usage(physical.usages) & !usage;
                ensure!(lacking.is_empty(), "the frame needs its buffer to have the usage {lacking:?}");
                ensure!(offset.is_multiple_of(4), "its offset of {offset} is not a multiple of 4");
                device.check_buffer(offset.saturating_add(bytes))?;
                // A buffer has no layout, so moving a concurrent one between families does no harm.
                Ok(Slot::Buffer { range: BufferRange { buffer, offset, bytes }, concurrent: false })
            }
            (Extent::Structure(_, bytes), Target::HostStructure(HostStructure { structure, buffer, offset })) => {
                let is_there = structure != vk::AccelerationStructureKHR::null() && buffer != vk::Buffer::null();
                ensure!(is_there, "its acceleration structure or that one's buffer is null");
                Ok(Slot::Structure { raw: structure, range: BufferRange { buffer, offset, bytes } })
            }
            (Extent::Structure(..), _) | (_, Target::HostStructure(_)) => {
                Err(Error::Invalid("an acceleration structure can be bound only to one, and nothing else can".into()))
            }
            (Extent::Image(_), _) => Err(Error::Invalid("it is an image, but bound to a buffer".into())),
            (Extent::Buffer(_), _) => Err(Error::Invalid("it is a buffer, but bound to an image".into())),
        }
    }

    fn borrow(&mut self, host: HostImage, info: ImageInfo, now: u64) -> u32 {
        let same =
            |known: &Borrowed| (known.image.raw, known.identity, known.image.info) == (host.image, host.identity, info);
        let index = self.borrowed.iter().position(same).unwrap_or_else(|| {
            let image = Image::borrowed(host.image, info, host.usage);
            self.borrowed.push(Borrowed { image, identity: host.identity, last_used: now });
            self.borrowed.len() - 1
        });
        self.borrowed[index].last_used = now;
        self.borrowed[index].image.given_view = host.view;
        index as u32
    }
}

#[cold]
fn blame(frame: &Declarations, plan: &Plan, import: PhysicalId, error: Error) -> Error {
    let Error::Invalid(problem) = error else { return error };
    let Physical { resource, camera, .. } = plan.physicals[import.index()];
    let camera = camera.map(|camera| format!(" of camera `{}`", frame.camera_name(camera.into())));
    Error::Invalid(format!("import `{}`{}: {problem}", frame.resource_name(resource), camera.unwrap_or_default()))
}

fn check_usage(needed: vk::ImageUsageFlags, usage: vk::ImageUsageFlags) -> Result<()> {
    let lacking = needed & !usage;
    ensure!(lacking.is_empty(), "the frame needs its image to have the usage {lacking:?}");
    Ok(())
}

/// Of one of the executor's own buffers.
fn first_bytes(range: BufferRange, bytes: u64) -> Result<Slot> {
    ensure!(range.bytes >= bytes, "it is declared with {bytes} bytes, but bound to {}", range.bytes);
    Ok(Slot::Buffer { range: range.take(bytes), concurrent: true })
}
