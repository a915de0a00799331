//! Figures that only the GPU knows, from the newest frame that has finished.
//!
//! Those figures arrive some frames late, when the passes may have other numbers. So each counted pass has a *tag*,
//! which comes from its feature and its name and is the same in every frame.

use std::{hash::BuildHasher, time::Duration};

use framewright_compiler::graph::{Access, Declarations, Layout, PassId, Resource, Scope, Stages, State, Usage, Use};
use framewright_vulkan::{Bind, BufferId, BufferRange, Error, Executor, ReadbackId, Resources};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::commands::{Action, Commands};

/// No device asks for a coarser alignment of storage buffers.
const COUNTER_BYTES: u64 = 256;

/// Where indirect passes leave their sizes. The graph does not track the writes, so counting keeps no pass alive.
struct Counters {
    buffer: BufferId,
    readback: ReadbackId,
    capacity: u64,
}

#[derive(Default)]
pub(crate) struct Counts {
    /// How many passes of each feature and name have had a tag this frame.
    namesakes: FxHashMap<u64, u64>,
    counters: Option<Counters>,
    counters_used: u64,
    pub measured_frame: Option<u64>,
    counted_frame: Option<u64>,
    samples: FxHashMap<(u64, usize), u64>,
    groups: FxHashMap<(u64, usize), u64>,
    times: FxHashMap<(PassId, usize), Duration>,
}

impl Counts {
    /// Starts a frame that needs this many counters.
    pub fn begin(&mut self, resources: Option<&mut Resources>, counters: u64) -> Result<(), Error> {
        self.namesakes.clear();
        self.counters_used = 0;
        let Some(resources) = resources else { return Ok(()) };
        if let Some(old) = self.counters.take_if(|old| !(counters..=counters * 4).contains(&old.capacity)) {
            resources.destroy_buffer(old.buffer);
            resources.destroy_readback(old.readback);
        }
        if self.counters.is_none() && counters > 0 {
            let capacity = counters.next_power_of_two();
            let buffer = resources.create_buffer("indirect counts", capacity * COUNTER_BYTES)?;
            let readback = resources
                .create_readback("indirect counts", capacity * COUNTER_BYTES)
                .inspect_err(|_| resources.destroy_buffer(buffer))?;
            self.counters = Some(Counters { buffer, readback, capacity });
        }
        self.counters.as_ref().map_or(Ok(()), |counters| resources.fill_buffer(counters.buffer, 0))
    }

    /// A number that the same pass gets in every frame, whatever comes and goes around it.
    pub fn tag(&mut self, feature: Option<&str>, name: &str) -> u64 {
        let family = FxBuildHasher.hash_one((feature, name));
        let place = self.namesakes.entry(family).or_default();
        *place += 1;
        family.wrapping_add(*place)
    }

    /// Room for one indirect pass of one camera.
    pub fn counter(&mut self, resources: &Resources) -> Result<BufferRange, Error> {
        let counters = self.counters.as_ref().filter(|counters| self.counters_used < counters.capacity);
        let counters = counters.ok_or_else(|| Error::Invalid("an indirect pass was not counted".into()))?;
        let range = resources.buffer(counters.buffer)?.skip(self.counters_used * COUNTER_BYTES);
        self.counters_used += 1;
        Ok(BufferRange { bytes: COUNTER_BYTES, ..range })
    }

    /// Ends the frame with a copy of the counters to the host.
    pub fn declare_readback(&self, graph: &mut Declarations, commands: &mut Commands) {
        let Some(counters) = &self.counters else { return };
        let written =
            State { stages: Stages::COMPUTE_SHADER, access: Access::SHADER_STORAGE_WRITE, layout: Layout::UNDEFINED };
        let buffer = Resource::buffer(counters.capacity * COUNTER_BYTES).frame_wide();
        let from = graph.resource("indirect counts", buffer.imported(written, State::UNDEFINED));
        let to = graph.resource("indirect counts (host)", buffer.imported(State::UNDEFINED, State::UNDEFINED));
        commands.binds.extend([Bind::new(from, counters.buffer), Bind::new(to, counters.readback)]);
        let pass = graph.transfer("read back indirect counts").scope(Scope::After);
        let pass = pass.uses(Use::new(from, Usage::TransferRead)).uses(Use::new(to, Usage::TransferWrite).overwrite());
        commands.add(pass.id(), Action::Copy);
    }

    pub fn collect(&mut self, executor: &mut Executor) {
        // A device that cannot give its queries fails the next frame too, which reports it.
        if let Ok(Some(measured)) = executor.measurements()
            && self.measured_frame.replace(measured.frame) != Some(measured.frame)
        {
            self.samples.clear();
            self.times.clear();
            for pass in &measured.passes {
                let camera = pass.camera.unwrap_or(0);
                self.samples.extend(pass.samples.map(|samples| ((pass.tag, camera), samples)));
                self.times.extend(pass.time.map(|time| ((pass.pass, camera), time)));
            }
        }
        if let Some((frame, bytes)) =
            self.counters.as_ref().and_then(|counters| executor.resources.read(counters.readback))
            && self.counted_frame.replace(frame) != Some(frame)
        {
            self.groups.clear();
            for counter in bytes.chunks_exact(COUNTER_BYTES as usize) {
                let [low, high, camera, x, y, z] =
                    bytemuck::pod_read_unaligned::<[u32; 6]>(&counter[..24]).map(u64::from);
                self.groups.insert((high << 32 | low, camera as usize), (x * y).saturating_mul(z));
            }
        }
    }

    /// The samples that a geometry pass drew.
    pub fn samples(&self, tag: u64, camera: usize) -> Option<u64> {
        self.samples.get(&(tag, camera)).copied()
    }

    pub fn has_samples(&self) -> bool {
        !self.samples.is_empty()
    }

    /// The groups of an indirect dispatch.
    pub fn groups(&self, tag: u64, camera: usize) -> Option<u64> {
        self.groups.get(&(tag, camera)).copied()
    }

    /// The GPU time of a pass of `frame`. Pass numbers mean nothing in any other frame.
    pub fn time(&self, frame: Option<u64>, pass: PassId, camera: usize) -> Option<Duration> {
        self.times.get(&(pass, camera)).copied().filter(|_| frame == self.measured_frame)
    }
}
