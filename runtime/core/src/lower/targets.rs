//! Features' targets and buffers as graph resources, with the memory of those that outlive a frame.
//!
//! Most are transient, and the graph gives them memory. A persistent one is an import whose memory is kept here, and a
//! history is two such imports that swap places after each frame.

use std::fmt::Write;

use framewright_compiler::graph::{
    self, CameraMask, ClearValue, Declarations, Extent, PassId, Scope, State, Usage, Use,
};
use framewright_schema::{Format, SampleType};
use framewright_vulkan::{Bind, Error, ReadbackId, Resources};
use half::f16;
use rustc_hash::FxHashMap;

use super::{
    cameras::{CameraKey, Cameras},
    commands::{Action, Commands},
    memory::{Memory, resting},
};
use crate::pass::{Resource, ResourceId, Shape};

/// A feature's resource in this frame's graph.
#[derive(Clone, Copy)]
pub(crate) struct Declared {
    pub current: graph::ResourceId,
    pub previous: Option<graph::ResourceId>,
    pub persistent: bool,
    /// Whether it is a history that is written only while it is used.
    pub is_lazy: bool,
    /// The pass that copies it to the CPU, and the import that it copies to.
    pub readback: Option<(PassId, graph::ResourceId)>,
}

/// A resource, its camera, and which half of a history.
type KeptKey = (ResourceId, Option<CameraKey>, bool);

struct Kept {
    memory: Memory,
    /// It is made again when these change.
    made_for: (Extent, u64),
    /// Whether it is half of a lazy history, and was passed over when its turn came.
    is_stale: bool,
    wanted: bool,
}

struct HostCopy {
    readback: ReadbackId,
    frame: Option<u64>,
    bytes: Vec<u8>,
    wanted: bool,
}

#[derive(Default)]
pub(crate) struct Targets {
    declared: FxHashMap<ResourceId, Declared>,
    kept: FxHashMap<KeptKey, Kept>,
    copies: FxHashMap<ResourceId, HostCopy>,
    /// Which half of each history this frame writes.
    half: bool,
    name: String,
}

/// Where resources are declared, and what backs them.
pub(crate) struct Destination<'a> {
    pub graph: &'a mut Declarations,
    pub commands: &'a mut Commands,
    pub cameras: &'a Cameras,
    pub resources: Option<&'a mut Resources>,
}

impl Targets {
    pub fn get(&self, resource: ResourceId) -> Option<Declared> {
        self.declared.get(&resource).copied()
    }

    /// Declares every live resource, and frees the memory of those that are gone.
    pub fn declare<'a>(
        &mut self,
        live: impl Iterator<Item = &'a Resource>,
        to: &mut Destination<'_>,
    ) -> Result<(), Error> {
        self.declared.clear();
        self.kept.values_mut().for_each(|kept| kept.wanted = false);
        self.copies.values_mut().for_each(|copy| copy.wanted = false);
        for resource in live {
            self.declare_one(resource, to)?;
        }
        if let Some(resources) = &mut to.resources {
            self.kept.extract_if(|_, kept| !kept.wanted).for_each(|(_, kept)| kept.memory.free(resources));
            self.copies
                .extract_if(|_, copy| !copy.wanted)
                .for_each(|(_, copy)| resources.destroy_readback(copy.readback));
        }
        Ok(())
    }

    fn declare_one(&mut self, resource: &Resource, to: &mut Destination<'_>) -> Result<(), Error> {
        let Some(transient) = describe(resource, to.cameras) else { return Ok(()) };
        let (history, is_lazy) = match resource.shape {
            Shape::Image(image) => (image.history, image.while_used),
            _ => (false, false),
        };
        let rest = resting(&transient);
        let mut declared = Declared {
            current: graph::ResourceId(0),
            previous: None,
            persistent: resource.persistent,
            is_lazy,
            readback: None,
        };
        if history {
            // This frame's half starts as the clear value, whatever it held two frames ago.
            declared.current = to.graph.resource(&resource.name, transient.imported(State::UNDEFINED, rest));
            self.back(resource, declared.current, self.half, true, to)?;
            // Last frame's area is not this one's, so the graph is told of the whole image.
            let shape = resource.view().image().map_or(transient.shape, |image| graph::Shape::Image(image.desc));
            let whole = graph::Resource { shape, ..transient };
            let previous = to.graph.resource(self.suffixed(resource, "previous"), whole.imported(rest, rest));
            self.back(resource, previous, !self.half, true, to)?;
            declared.previous = Some(previous);
        } else if resource.persistent {
            declared.current = to.graph.resource(&resource.name, transient.imported(rest, rest));
            self.back(resource, declared.current, false, false, to)?;
        } else {
            declared.current = to.graph.resource(&resource.name, transient);
        }
        if let (graph::Shape::Buffer(bytes), true) = (transient.shape, resource.readback) {
            declared.readback = Some(self.read_back(resource, declared.current, bytes, to)?);
        }
        self.declared.insert(resource.id, declared);
        Ok(())
    }

    /// Binds an import to memory that stays, for each camera that has its own.
    fn back(
        &mut self,
        resource: &Resource,
        import: graph::ResourceId,
        half: bool,
        history: bool,
        to: &mut Destination<'_>,
    ) -> Result<(), Error> {
        let Some(resources) = &mut to.resources else { return Ok(()) };
        let declared = to.graph.resources()[import.index()];
        for index in 0..if declared.per_camera { to.cameras.states.len() } else { 1 } {
            let camera = to.cameras.states.get(index).filter(|_| declared.per_camera);
            let extent = declared.resolve(camera.map_or([1, 1], |camera| camera.size));
            let made_for = (extent, camera.filter(|_| history).map_or(0, |camera| camera.epoch));
            let key = (resource.id, camera.map(|camera| camera.key), half);
            let (memory, is_stale) = match self.kept.get(&key) {
                Some(kept) if kept.made_for == made_for => (kept.memory, kept.is_stale),
                _ => (Memory::new(resources, &resource.name, &extent, declared.clear)?, false),
            };
            if let Some(old) = self.kept.insert(key, Kept { memory, made_for, is_stale, wanted: true })
                && old.made_for != made_for
            {
                old.memory.free(resources);
            }
            to.commands.binds.push(memory.bind(import).camera(index));
        }
        Ok(())
    }

    fn read_back(
        &mut self,
        resource: &Resource,
        from: graph::ResourceId,
        bytes: u64,
        to: &mut Destination<'_>,
    ) -> Result<(PassId, graph::ResourceId), Error> {
        let host = graph::Resource::buffer(bytes).frame_wide().imported(State::UNDEFINED, State::UNDEFINED);
        let name = self.suffixed(resource, "readback");
        let host = to.graph.resource(name, host);
        let pass = to.graph.transfer(name).scope(Scope::After).uses(Use::new(from, Usage::TransferRead));
        let pass = pass.uses(Use::new(host, Usage::TransferWrite).overwrite()).id();
        to.commands.add(pass, Action::Copy);

        let Some(resources) = &mut to.resources else { return Ok((pass, host)) };
        let copy = match self.copies.entry(resource.id) {
            std::collections::hash_map::Entry::Occupied(copy) => copy.into_mut(),
            std::collections::hash_map::Entry::Vacant(entry) => {
                let readback = resources.create_readback(&resource.name, bytes)?;
                entry.insert(HostCopy { readback, frame: None, bytes: Vec::new(), wanted: true })
            }
        };
        copy.wanted = true;
        to.commands.binds.push(Bind::new(host, copy.readback));
        Ok((pass, host))
    }

    fn suffixed(&mut self, resource: &Resource, suffix: &str) -> &str {
        self.name.clear();
        // Writing to a String cannot fail.
        let _ = write!(self.name, "{} ({suffix})", resource.name);
        &self.name
    }

    /// Whether a resource of the graph is a history or persistent, and so may differ from one frame to the next.
    pub fn carries_over(&self, resource: graph::ResourceId) -> bool {
        let lasting = self.declared.values().filter(|it| it.persistent || it.previous.is_some());
        lasting.into_iter().any(|it| it.current == resource || it.previous == Some(resource))
    }

    /// The histories that are written only while they are used.
    pub fn lazy(&self) -> impl Iterator<Item = (ResourceId, Declared)> {
        self.declared.iter().filter(|(_, declared)| declared.is_lazy).map(|(&id, &declared)| (id, declared))
    }

    /// Notes the cameras for which each lazy history is `used` this frame. After a gap, it starts as its clear value.
    pub fn note_use(&mut self, used: impl Fn(&Declared) -> CameraMask, to: &mut Destination<'_>) -> Result<(), Error> {
        let Some(resources) = &mut to.resources else { return Ok(()) };
        for (&(id, camera, half), kept) in &mut self.kept {
            let Some(declared) = self.declared.get(&id).filter(|declared| declared.is_lazy) else { continue };
            let column = to.cameras.states.iter().position(|state| Some(state.key) == camera).unwrap_or(0);
            let is_used = used(declared) >> column & 1 != 0;
            if half == self.half {
                kept.is_stale = !is_used;
            } else if let (true, Memory::Image(image)) = (is_used && kept.is_stale, kept.memory) {
                resources.clear_image(image, to.graph.resources()[declared.current.index()].clear)?;
                kept.is_stale = false;
            }
        }
        Ok(())
    }

    /// Makes what this frame wrote the previous contents, or undoes that.
    pub fn swap_histories(&mut self) {
        self.half = !self.half;
    }

    /// Copies finished readbacks to where hooks on other threads can read them.
    pub fn collect(&mut self, resources: &Resources) {
        for copy in self.copies.values_mut() {
            if let Some((frame, bytes)) = resources.read(copy.readback)
                && copy.frame.replace(frame) != Some(frame)
            {
                bytes.clone_into(&mut copy.bytes);
            }
        }
    }

    pub fn readback(&self, resource: ResourceId) -> Option<&[u8]> {
        self.copies.get(&resource).filter(|copy| copy.frame.is_some()).map(|copy| copy.bytes.as_slice())
    }
}

/// The resource as a transient.
fn describe(resource: &Resource, cameras: &Cameras) -> Option<graph::Resource> {
    let (declared, per_camera) = match resource.shape {
        Shape::Unknown => return None,
        Shape::Buffer(buffer) => (graph::Resource::buffer(buffer.size.into()), buffer.per_camera),
        Shape::Image(image) => {
            let clear = clear_value(image.desc.format, resource.clear, cameras.reversed_depth);
            (graph::Resource::image(cameras.fit(&image)).cleared_to(clear), image.per_camera)
        }
    };
    Some(graph::Resource { per_camera, ..declared })
}

/// The default is zero, or the far plane.
///
/// Colours are rounded to the format here. A skipped pass can turn a load operation into a clear command, and a
/// driver may round the two differently.
pub(crate) fn clear_value(format: Format, rgba: Option<[f64; 4]>, reversed_depth: bool) -> ClearValue {
    let far = if reversed_depth { 0.0 } else { 1.0 };
    let Some(rgba) = rgba else {
        return if format.is_depth() { ClearValue::depth(far, 0) } else { ClearValue::default() };
    };
    let bits = (format.texel_bytes() * 8 / format.components()) as i32;
    let steps = |count: f64| move |value: f64| ((value * count).round() / count) as f32;
    match format.sample_type() {
        SampleType::Depth => ClearValue::depth(rgba[0].clamp(0.0, 1.0) as f32, 0),
        SampleType::Uint => {
            let most =
                if format == Format::Rgb10a2Uint { [1023.0, 1023.0, 1023.0, 3.0] } else { [2f64.powi(bits) - 1.0; 4] };
            ClearValue(std::array::from_fn(|index| rgba[index].min(most[index]) as u32))
        }
        SampleType::Sint => {
            let limit = 2f64.powi(bits - 1);
            ClearValue(rgba.map(|value| (value.clamp(-limit, limit - 1.0) as i32).cast_unsigned()))
        }
        SampleType::Float => ClearValue::color(match format {
            Format::R16Float | Format::Rg16Float | Format::Rgba16Float => {
                rgba.map(|value| f16::from_f64(value).to_f32())
            }
            Format::R8Unorm | Format::Rg8Unorm | Format::Rgba8Unorm | Format::Bgra8Unorm => rgba.map(steps(255.0)),
            Format::R8Snorm | Format::Rg8Snorm | Format::Rgba8Snorm => rgba.map(steps(127.0)),
            Format::R16Unorm | Format::Rg16Unorm | Format::Rgba16Unorm => rgba.map(steps(65535.0)),
            Format::R16Snorm | Format::Rg16Snorm | Format::Rgba16Snorm => rgba.map(steps(32767.0)),
            _ => rgba.map(|value| value as f32),
        }),
    }
}
