//! Per-pass device times and sample counts, read only from frames that have finished.

use std::{
    sync::{
        Mutex,
        atomic::{AtomicU32, Ordering::Relaxed},
    },
    time::Duration,
};

use ash::vk;

use crate::{
    Device, Features, Result,
    commands::Commands,
    device::{Owned, lock, lock_mut},
    error::Called,
    graph::{Compiled, PassId, Step},
    resources::rotation::Rotation,
};

/// What a frame measures. Measuring never stalls, and costs nothing while it is off.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Queries {
    /// Times each pass. To charge each one alone, passes then share no render pass, and those of one queue do not overlap.
    /// None that is compiled meanwhile goes to the transfer queue.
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
    used: AtomicU32,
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
        (self.limit, self.used) = (count, AtomicU32::new(0));
        Ok(())
    }

    fn next(&self) -> Option<(vk::QueryPool, u32)> {
        let query = self.used.try_update(Relaxed, Relaxed, |used| (used < self.limit).then_some(used + 1)).ok()?;
        Some((self.handle.as_ref()?.raw, query))
    }

    fn read(&self, device: &Device, values: &mut Vec<u64>) -> Result<()> {
        values.resize(self.used.load(Relaxed) as usize, 0);
        let Some(pool) = self.handle.as_ref().filter(|_| !values.is_empty()) else { return Ok(()) };
        // SAFETY: a frame that has finished wrote each of these queries.
        unsafe { device.raw().get_query_pool_results(pool.raw, 0, values, vk::QueryResultFlags::TYPE_64) }
            .called("vkGetQueryPoolResults")
    }
}

struct Entry {
    pass: Measurement,
    /// Its segment, and how many entries there were before it.
    order: (usize, usize),
    /// The timestamps at its start and its end.
    stamps: Option<[u32; 2]>,
    count: Option<u32>,
}

/// One frame's queries, which all of its threads draw on.
#[derive(Default)]
pub(super) struct Sheet {
    stamps: Pool,
    counts: Pool,
    entries: Mutex<Vec<Entry>>,
}

impl Sheet {
    /// In a segment that runs ahead of all that measure.
    pub fn reset(&self, commands: Commands<'_>) {
        for pool in [&self.stamps, &self.counts] {
            if let Some(handle) = pool.handle.as_ref().filter(|_| pool.limit > 0) {
                // SAFETY: the segment is starting, outside any render pass, and no other frame is using the pool.
                unsafe { commands.device.cmd_reset_query_pool(commands.raw, handle.raw, 0, pool.limit) };
            }
        }
    }
}

/// Measures the passes of one segment.
pub(super) struct Tally<'a> {
    sheet: &'a Sheet,
    segment: usize,
    last_stamp: Option<u32>,
    counting: Option<(vk::QueryPool, u32)>,
}

impl<'a> Tally<'a> {
    pub fn start(sheet: &'a Sheet, segment: usize, commands: Commands<'_>) -> Self {
        let mut tally = Self { sheet, segment, last_stamp: None, counting: None };
        tally.stamp(commands);
        tally
    }

    pub fn is_timing(&self) -> bool {
        self.sheet.stamps.limit > 0
    }

    /// Outside a render pass, notes when all the work so far has ended, and gives the stamp before that too.
    ///
    /// The full barrier keeps the next pass from starting early, and a driver that draws a whole batch at once from
    /// taking the time along with that pass.
    fn stamp(&mut self, commands: Commands<'_>) -> Option<[u32; 2]> {
        let (pool, query) = self.sheet.stamps.next()?;
        // SAFETY: the query was reset, and is used once.
        unsafe {
            commands.device.cmd_write_timestamp2(commands.raw, vk::PipelineStageFlags2::ALL_COMMANDS, pool, query)
        };
        commands.full_barrier();
        Some([self.last_stamp.replace(query)?, query])
    }

    pub fn start_counting(&mut self, commands: Commands<'_>) {
        if self.counting.is_none() {
            self.counting = self.sheet.counts.next();
            if let Some((pool, query)) = self.counting {
                // SAFETY: the query was reset, and it has room only on a device with precise counts.
                unsafe { commands.device.cmd_begin_query(commands.raw, pool, query, vk::QueryControlFlags::PRECISE) };
            }
        }
    }

    /// Ends a pass's count, inside its render pass, and gives its query.
    #[inline]
    pub fn stop_counting(&mut self, commands: Commands<'_>) -> Option<u32> {
        let (pool, query) = self.counting.take()?;
        // SAFETY: it began in the same render pass.
        unsafe { commands.device.cmd_end_query(commands.raw, pool, query) };
        Some(query)
    }

    /// Ends a pass. If it is timed, its render pass has ended.
    #[inline]
    pub fn end_pass(&mut self, commands: Commands<'_>, pass: Measurement, count: Option<u32>) {
        if self.is_timing() || count.is_some() {
            let (stamps, mut entries) = (self.stamp(commands), lock(&self.sheet.entries));
            let order = (self.segment, entries.len());
            entries.push(Entry { pass, order, stamps, count });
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
        let running = |step: &Step| if let Step::Run(node) = step { compiled.running(*node).count() as u32 } else { 0 };
        let (passes, starts) =
            (compiled.plan.steps.iter().map(running).sum::<u32>(), compiled.plan.segments.len() as u32);
        let time = wanted.time && device.timestamp_bits() > 0;
        let samples = wanted.samples && device.features().contains(Features::OCCLUSION_QUERY_PRECISE);
        let sheet = self.sheets.take_turn(device, frame, || Ok(Sheet::default()))?;
        lock_mut(&mut sheet.entries).clear();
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
            let time = |[start, end]: [u32; 2]| {
                let ticks = self.stamps[end as usize].wrapping_sub(self.stamps[start as usize]) & mask;
                Duration::from_nanos((ticks as f64 * period).round() as u64)
            };
            self.newest.frame = frame;
            self.newest.passes.clear();
            let mut entries = lock(&sheet.entries);
            entries.sort_unstable_by_key(|entry| entry.order);
            self.newest.passes.extend(entries.iter().map(|entry| Measurement {
                time: entry.stamps.map(time),
                samples: entry.count.map(|query| self.counts[query as usize]),
                ..entry.pass
            }));
        }
        Ok(Some(&self.newest))
    }
}
