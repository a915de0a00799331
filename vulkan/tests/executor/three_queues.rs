//! A mock driver offers three queues, and their submissions run on the real one in any order that the semaphores allow.

use framewright_schema::Blend;
use framewright_vulkan::{graph::*, *};

use crate::{
    equivalence::{Pipelines, random_frame},
    mock::{Mock, STATE},
    rig::*,
    workloads::SAMPLED,
};

const POISON: Options = Options { poison: true, reference: false, shuffle: None, uncached: false };

/// What a host would give to its queues.
struct Submissions {
    pool: vk::CommandPool,
    waiting: Vec<(FrameSegment, vk::CommandBuffer)>,
}

impl Submissions {
    fn new(rig: &Rig) -> Self {
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(rig.device.queue_family());
        Self { pool: unsafe { rig.device.raw().create_command_pool(&info, None) }.unwrap(), waiting: Vec::new() }
    }

    fn record(&mut self, rig: &mut Rig, frame: &Frame, mut callback: impl FnMut(&mut PassContext) -> Result<()>) {
        rig.begin(frame);
        let raw = rig.gpu.device().raw();
        for (index, segment) in rig.executor.segments().iter().enumerate() {
            let info = vk::CommandBufferAllocateInfo::default().command_pool(self.pool).command_buffer_count(1);
            unsafe {
                let commands = raw.allocate_command_buffers(&info).unwrap()[0];
                raw.begin_command_buffer(commands, &Default::default()).unwrap();
                let compiled = rig.compiler.compiled();
                rig.executor.record_segment(index, commands, &frame.graph, compiled, copying(&mut callback)).unwrap();
                raw.end_command_buffer(commands).unwrap();
                self.waiting.push((*segment, commands));
            }
        }
        rig.executor.end().unwrap();
    }

    /// Runs them one at a time. Each queue keeps its order, and beyond that only the waits count.
    fn run(mut self, rig: &mut Rig, seed: u64) {
        let (mut random, mut signalled) = (fastrand::Rng::with_seed(seed), Vec::<Signal>::new());
        let raw = rig.gpu.device().raw();
        while !self.waiting.is_empty() {
            let reached =
                |wait: &Signal| signalled.iter().any(|it| it.semaphore == wait.semaphore && it.value >= wait.value);
            let firsts = Queue::ALL.map(|queue| self.waiting.iter().position(|(segment, _)| segment.queue == queue));
            let ready =
                firsts.into_iter().flatten().filter(|&index| self.waiting[index].0.waits.iter().flatten().all(reached));
            let (segment, commands) = self.waiting.remove(random.choice(Vec::from_iter(ready)).expect("a deadlock"));
            // On one queue, this is what a semaphore's wait does.
            if segment.waits.iter().any(Option::is_some) {
                unsafe { raw.queue_wait_idle(rig.gpu.queue()) }.unwrap();
            }
            let commands = [commands];
            let info = vk::SubmitInfo::default().command_buffers(&commands);
            // The layer may refuse what a missing wait leads to.
            _ = unsafe { raw.queue_submit(rig.gpu.queue(), &[info], vk::Fence::null()) };
            signalled.extend(segment.signal);
        }
        unsafe {
            raw.queue_wait_idle(rig.gpu.queue()).unwrap();
            raw.destroy_command_pool(self.pool, None);
        }
    }
}

fn three_queues() -> Rig {
    Rig::mocked(Mock { three_queues: true, ..Mock::default() })
}

#[test]
fn any_order_that_the_semaphores_allow_gives_the_reference_texels() {
    let mut rig = three_queues();
    let pipelines = Pipelines::new(&rig);
    let mut used = Vec::new();
    for seed in 0..std::env::var("FRAMEWRIGHT_SEEDS").map_or(24, |count| count.parse().unwrap()) {
        let frame = random_frame(&mut rig, seed);
        rig.compiler.options = Options { reference: true, ..Options::default() };
        let expected = rig.run(&frame, |pass| pipelines.record(pass));
        for (order, options) in (0..).zip([POISON, Options::default(), Options { shuffle: Some(seed), ..POISON }]) {
            rig.compiler.options = options;
            // Two frames are in flight, and share their memory.
            let mut submissions = Submissions::new(&rig);
            (0..2).for_each(|_| submissions.record(&mut rig, &frame, |pass| pipelines.record(pass)));
            used.extend(submissions.waiting.iter().map(|(segment, _)| segment.queue));
            submissions.run(&mut rig, seed + order);
            assert_eq!(rig.results(&frame), expected, "seed {seed}, {options:?}");
        }
        assert_eq!(rig.run(&frame, |pass| pipelines.record(pass)), expected, "seed {seed}, all on one queue");
        assert_eq!(rig.gpu.messages().take(), [""; 0], "seed {seed}");
    }
    assert!(Queue::ALL.iter().all(|queue| used.contains(queue)));
    let (releases, acquires) = STATE.with_borrow(|state| (state.ownership.released, state.ownership.acquired));
    assert!(releases > 0 && releases == acquires);
}

#[test]
fn a_timed_pass_stays_on_the_compute_queue() {
    let mut rig = three_queues();
    let mut frame = Frame::new(1);
    frame.graph.compute("beside").queue(Queue::Compute).keep();
    frame.graph.compute("main").keep();
    rig.executor.queries = Queries { time: true, samples: false };
    let mut submissions = Submissions::new(&rig);
    submissions.record(&mut rig, &frame, |_| Ok(()));
    assert!(submissions.waiting.iter().any(|(segment, _)| segment.queue == Queue::Compute));
    submissions.run(&mut rig, 0);
    unsafe { rig.device.finish_frame(u64::MAX) };
    let measured = &rig.executor.measurements().unwrap().unwrap().passes;
    assert_eq!(Vec::from_iter(measured.iter().map(|pass| pass.time.is_some())), [true; 2]);
}

/// In each of two frames, a new texture goes through every queue in turn. Gives how many waits the second has, and
/// whether both came out right.
fn relay(rig: &mut Rig, shade: u8, seed: u64, without_wait: Option<usize>) -> (usize, bool) {
    let add = rig.pipeline("add", SAMPLED, Blend::Replace, None);
    let store = rig.compute("mix_stored", &[vk::DescriptorType::SAMPLED_IMAGE, vk::DescriptorType::STORAGE_IMAGE]);
    let desc = ImageDesc::fixed(RGBA, [1, 1]);
    let record = |pass: &mut PassContext| match pass.tag {
        0 => Paint::grey(1).draw(pass, &add, &[1]),
        _ => {
            pass.bind(&store);
            Paint::default().push(pass, &[1, 0]).and(pass.dispatch([1; 3]))
        }
    };
    let declare = |rig: &mut Rig, shade: u8| {
        let texture = rig.executor.resources.create_image("texture", desc.resolve([1, 1]), Default::default()).unwrap();
        rig.executor.resources.upload_image(texture, &[shade; 4]).unwrap();
        let mut frame = Frame::new(1);
        let (texture, [drawn, stored, copied]) = (frame.owned(desc, texture), [(); 3].map(|()| frame.image(RGBA)));
        frame.graph.graphics("draw").uses(Use::color(drawn)).uses(Use::sampled(texture));
        let result = Use::new(stored, Usage::StorageWrite).overwrite();
        frame.graph.compute("store").uses(result).uses(Use::sampled(drawn)).queue(Queue::Compute).tag(1);
        frame.copy_on(Queue::Transfer, Use::new(stored, Usage::TransferRead), Use::new(copied, Usage::TransferWrite));
        rig.read(&mut frame, copied, 4);
        frame
    };

    rig.compiler.options = POISON;
    let (mut submissions, mut second) = (Submissions::new(rig), 0);
    let frames = [shade, shade + 1].map(|shade| {
        let frame = declare(rig, shade);
        second = submissions.waiting.len();
        submissions.record(rig, &frame, record);
        frame
    });
    let waits = submissions.waiting[second..].iter_mut().flat_map(|(segment, _)| &mut segment.waits);
    let mut waits: Vec<_> = waits.filter(|wait| wait.is_some()).collect();
    let count = waits.len();
    without_wait.inspect(|&index| *waits[index] = None);
    submissions.run(rig, seed);
    let found = frames.map(|frame| rig.results(&frame));

    rig.compiler.options = Options { reference: true, ..Options::default() };
    let expected = [shade, shade + 1].map(|shade| {
        let frame = declare(rig, shade);
        rig.run(&frame, record)
    });
    (count, found == expected)
}

#[test]
fn taking_away_any_one_wait_spoils_the_texels() {
    let (mut rig, mut shades) = (three_queues(), (3..u8::MAX).step_by(5).cycle());
    let (waits, _) = relay(&mut rig, 1, 0, None);
    assert!(waits >= 4, "the upload, the compute queue, the transfer queue and the end each need one");
    assert!((0..8).all(|seed| relay(&mut rig, shades.next().unwrap(), seed, None).1));
    assert_eq!(rig.gpu.messages().take(), [""; 0]);
    for wait in 0..waits {
        let spoiled = (0..32).any(|seed| !relay(&mut rig, shades.next().unwrap(), seed, Some(wait)).1);
        assert!(spoiled, "wait {wait} of {waits} made no difference");
    }
    assert_ne!(rig.gpu.messages().take(), [""; 0]);
}

#[test]
fn only_what_no_frame_can_be_using_is_uploaded_on_the_transfer_queue() {
    let mut rig = three_queues();
    let buffer = rig.executor.resources.create_buffer("words", 4).unwrap();
    for (word, queues) in [(1, &[Queue::Transfer, Queue::Graphics][..]), (2, &[Queue::Graphics])] {
        rig.executor.resources.write_buffer(buffer, 0, &[word; 4]).unwrap();
        let mut frame = Frame::new(1);
        let words = frame.import(Resource::buffer(4), State::UNDEFINED, State::UNDEFINED, buffer);
        rig.read(&mut frame, words, 4);
        let mut submissions = Submissions::new(&rig);
        submissions.record(&mut rig, &frame, nothing);
        assert_eq!(Vec::from_iter(submissions.waiting.iter().map(|(segment, _)| segment.queue)), queues);
        submissions.run(&mut rig, 0);
        assert_eq!(rig.results(&frame), [[word; 4]]);
    }
}

#[test]
fn a_target_cannot_be_read_on_another_queue_behind_the_graphs_back() {
    let mut rig = three_queues();
    let info = ImageDesc::fixed(RGBA, [1, 1]).resolve([1, 1]);
    let [texture, target] = [Default::default(), vk::ImageUsageFlags::COLOR_ATTACHMENT]
        .map(|usage| rig.executor.resources.create_image("image", info, usage).unwrap());
    let mut frame = Frame::new(1);
    frame.graph.compute("read").queue(Queue::Compute).keep();
    let read =
        |image| move |pass: &mut PassContext| pass.resources.sampled(image, vk::ImageViewType::TYPE_2D).map(drop);
    assert_fails(rig.submit(&frame, read(target)), "must be declared as an import to be read on the compute queue");
    rig.submit(&frame, read(texture)).unwrap();
}

#[test]
fn a_family_that_cannot_do_a_queues_work_is_refused() {
    let rig = Rig::new();
    let borrow =
        |mock, others| unsafe { Device::borrow_with_queues(crate::mock::lend(rig.gpu.device(), mock), others) };
    let mock = Mock { three_queues: true, ..Mock::default() };
    assert_fails(
        borrow(mock, OtherQueues { compute: Some(2), transfer: None }),
        "family 2 cannot be the compute queue's",
    );
    assert_fails(
        borrow(mock, OtherQueues { compute: None, transfer: Some(9) }),
        "family 9 cannot be the transfer queue's",
    );
    let mock = Mock { without: Features::TIMELINE_SEMAPHORE, ..mock };
    assert_fails(borrow(mock, OtherQueues { compute: Some(1), transfer: None }), "timelineSemaphore");
}
