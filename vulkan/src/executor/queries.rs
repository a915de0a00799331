//! Per-pass device times and sample counts, read only from frames that have finished.

use std::time::Duration;

use ash::vk;

use super::Commands;
use crate::{
    Device, Features, Result,
    device::Owned,
    error::Called,
    graph::{Compiled, PassId, Step},
    resources::rotation::Rotation,
};

/// What a frame measures. Measuring never stalls, and costs nothing while it is off.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Queries {
    /// Times each pass. To charge each one alone, passes then share no render pass and do not overlap.
    pub time: bool,
    /// Lets passes call [`PassContext::count_samples`](crate::PassContext::count_samples).
    pub samples: bool,
}

/// What one pass cost for one camera.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Measurement {
    /// The pass, among the declarations of the frame that was measured.
    pub pass: PassId,
    /// The tag that it had.
    pub tag: u64,
    /// The camera, unless it ran once a frame.
    pub camera: Option<usize>,
    /// Its time on the device, with the barriers, clears and copies that it needed, if the queue has timestamps.
    pub time: Option<Duration>,
    /// How many of its fragments passed every test, if it asked and the device counts precisely.
    pub samples: Option<u64>,
}

/// The measurements of one frame.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Measurements {
    /// The frame's number.
    pub frame: u64,
    /// Each pass that was measured, in the order that they ran.
    pub passes: Vec<Measurement>,
}

impl Measurements {
    /// The measurement of one pass for one camera.
    pub fn get(&self, pass: PassId, camera: Option<usize>) -> Option<&Measurement> {
        self.passes.iter().find(|measured| (measured.pass, measured.camera) == (pass, camera))
    }
}

#[derive(Default)]
struct Pool {
    handle: Option<Owned<vk::QueryPool>>,
    capacity: u32,
    /// How many queries this frame may use, and has used.
    limit: u32,
    used: u32,
}

impl Pool {
    fn reserve(&mut self, device: &Device, query_type: vk::QueryType, count: u32) -> Result<()> {
        if count > self.capacity {
            let capacity = count.next_power_of_two();
            let info = vk::QueryPoolCreateInfo::default().query_type(query_type).query_count(capacity);
            // SAFETY: a plain creation call.
            self.handle = Some(device.own("pass queries", unsafe { device.raw().create_query_pool(&info, None) })?);
            self.capacity = capacity;
        }
        (self.limit, self.used) = (count, 0);
        Ok(())
    }

    fn next(&mut self) -> Option<(vk::QueryPool, u32)> {
        let pool = self.handle.as_ref().filter(|_| self.used < self.limit)?;
        self.used += 1;
        Some((pool.raw, self.used - 1))
    }

    fn read(&self, device: &Device, values: &mut Vec<u64>) -> Result<()> {
        values.resize(self.used as usize, 0);
        let Some(pool) = self.handle.as_ref().filter(|_| self.used > 0) else { return Ok(()) };
        // SAFETY: a frame that has finished wrote each of these queries.
        unsafe { device.raw().get_query_pool_results(pool.raw, 0, values, vk::QueryResultFlags::TYPE_64) }
            .called("vkGetQueryPoolResults")
    }
}

struct Entry {
    pass: Measurement,
    /// The timestamp at its end, which follows the one at its start.
    stamp: Option<u32>,
    count: Option<u32>,
}

/// One frame's queries.
#[derive(Default)]
pub(super) struct Sheet {
    stamps: Pool,
    counts: Pool,
    entries: Vec<Entry>,
    counting: Option<(vk::QueryPool, u32)>,
}

impl Sheet {
    pub fn is_timing(&self) -> bool {
        self.stamps.limit > 0
    }

    pub fn reset(&self, commands: Commands<'_>) {
        for pool in [&self.stamps, &self.counts] {
            if let Some(handle) = pool.handle.as_ref().filter(|_| pool.limit > 0) {
                // SAFETY: the frame is starting, outside any render pass, and no other frame is using the pool.
                unsafe { commands.device.cmd_reset_query_pool(commands.raw, handle.raw, 0, pool.limit) };
            }
        }
    }

    /// Outside a render pass, notes when all the work so far has ended. A full barrier must follow. It keeps the next
    /// pass from starting early, and a driver that draws a whole batch at once from taking the time along with that pass.
    pub fn stamp(&mut self, commands: Commands<'_>) -> Option<u32> {
        let (pool, query) = self.stamps.next()?;
        // SAFETY: the query was reset, and is used once.
        unsafe {
            commands.device.cmd_write_timestamp2(commands.raw, vk::PipelineStageFlags2::ALL_COMMANDS, pool, query)
        };
        Some(query)
    }

    pub fn start_counting(&mut self, commands: Commands<'_>) {
        if self.counting.is_none() {
            self.counting = self.counts.next();
            if let Some((pool, query)) = self.counting {
                // SAFETY: the query was reset, and it has room only on a device with precise counts.
                unsafe { commands.device.cmd_begin_query(commands.raw, pool, query, vk::QueryControlFlags::PRECISE) };
            }
        }
    }

    /// Ends a pass's count, inside its render pass.
    pub fn end_pass(&mut self, commands: Commands<'_>, pass: Measurement) {
        let count = self.counting.take().map(|(pool, query)| {
            // SAFETY: it began in the same render pass.
            unsafe { commands.device.cmd_end_query(commands.raw, pool, query) };
            query
        });
        if count.is_some() || self.is_timing() {
            self.entries.push(Entry { pass, stamp: None, count });
        }
    }

    /// Ends the last pass's time, after its render pass.
    pub fn stamp_pass(&mut self, commands: Commands<'_>) {
        let stamp = self.stamp(commands);
        commands.full_barrier();
        if let Some(entry) = self.entries.last_mut().filter(|entry| entry.stamp.is_none()) {
            entry.stamp = stamp;
        }
    }
}

#[derive(Default)]
pub(super) struct Meter {
    pub sheets: Rotation<Sheet>,
    newest: Measurements,
    stamps: Vec<u64>,
    counts: Vec<u64>,
}

impl Meter {
    pub fn begin(&mut self, device: &Device, wanted: Queries, compiled: &Compiled, frame: u64) -> Result<()> {
        let (mut passes, mut starts) = (0, 1);
        for step in &compiled.plan.steps {
            match step {
                Step::Run(node) => passes += compiled.running(*node).count() as u32,
                Step::Cut(_) => starts += 1,
                _ => {}
            }
        }
        let time = wanted.time && device.timestamp_bits() > 0;
        let samples = wanted.samples && device.features().contains(Features::OCCLUSION_QUERY_PRECISE);
        let sheet = self.sheets.take_turn(device, frame, || Ok(Sheet::default()))?;
        sheet.entries.clear();
        sheet.stamps.reserve(device, vk::QueryType::TIMESTAMP, if time { passes + starts } else { 0 })?;
        sheet.counts.reserve(device, vk::QueryType::OCCLUSION, if samples { passes } else { 0 })
    }

    pub fn newest(&mut self, device: &Device) -> Result<Option<&Measurements>> {
        let Some((frame, sheet)) = self.sheets.newest(device) else { return Ok(None) };
        if frame != self.newest.frame {
            sheet.stamps.read(device, &mut self.stamps)?;
            sheet.counts.read(device, &mut self.counts)?;
            // The counter wraps at its valid bits.
            let mask = u64::MAX >> (64 - device.timestamp_bits().clamp(1, 64));
            let period = f64::from(device.limits().timestamp_period);
            let time = |end: u32| {
                let ticks = self.stamps[end as usize].wrapping_sub(self.stamps[end as usize - 1]) & mask;
                Duration::from_nanos((ticks as f64 * period).round() as u64)
            };
            self.newest.frame = frame;
            self.newest.passes.clear();
            self.newest.passes.extend(sheet.entries.iter().map(|entry| Measurement {
                time: entry.stamp.map(time),
                samples: entry.count.map(|query| self.counts[query as usize]),
                ..entry.pass
            }));
        }
        Ok(Some(&self.newest))
    }
}
