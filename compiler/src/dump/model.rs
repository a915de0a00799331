//! What a dump says about the compiled frame. These comments are also the JSON Schema's descriptions.

use framewright_schema::{Code, Diagnostic, Phase, Severity};

use super::{
    Contents, Extent, Hazard, Input, Load, Origin, Queue, Range, State, Statistics, Status, StepKind, Store, Traffic,
    Usage, words::records,
};

/// The version of the format that this build writes, and the newest that it reads.
pub const VERSION: u32 = 1;

records! {
    /// One compiled frame.
    pub struct Dump {
        /// The version of the format.
        pub version: u32,
        /// The GPU that drew the frame, if one did.
        pub device: Option<String>,
        /// Whether byte counts are estimates from tightly packed texels, and not a driver's.
        pub estimated: bool,
        /// The size of all heaps together.
        pub transient_bytes: u64,
        /// What the transient resources would take if none shared memory, and each fused pass still had its image.
        pub unaliased_bytes: u64,
        /// The most transient bytes that are live at once, which no placement can beat.
        pub peak_live_bytes: u64,
        /// The bytes that the whole frame moves.
        pub traffic: Option<Traffic>,
        /// What each camera does, in the order that they are drawn.
        pub cameras: Vec<Section>,
        /// The passes and resources that are not per camera.
        pub once: Section,
        /// The parts that the frame is recorded and submitted in, in the order of submission.
        #[serde(default)]
        pub segments: Vec<Segment>,
        /// Everything that is recorded, segment after segment.
        pub steps: Vec<Step>,
        /// The render passes, in order.
        pub render_passes: Vec<RenderPass>,
        /// The memory that transient resources share.
        pub heaps: Vec<Heap>,
        /// The last uses of that memory on the graphics queue, which the next frame waits for.
        pub leftover: Option<State>,
        /// What the frame cost the CPU, if that was measured.
        pub cpu: Option<CpuTimes>,
        /// The errors and warnings of the whole run.
        pub diagnostics: Vec<Message>,
        /// What each pass drew, if that was asked for.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub pictures: Vec<super::Picture>,
        /// The compiler's whole input.
        pub declarations: Input,
    }

    /// One camera's part of the frame, or the part that belongs to none.
    #[derive(Default)]
    pub struct Section {
        /// The camera's name, or `once`.
        pub name: String,
        /// The camera's width and height.
        pub size: Option<[u32; 2]>,
        /// The stretch of the heaps that its resources lie in. Cameras reuse each other's memory.
        pub transient_bytes: u64,
        /// What its transient resources would take if none shared memory, and each fused pass still had its image.
        pub unaliased_bytes: u64,
        /// In the order that they run. A skipped pass follows the one that was declared before it.
        pub passes: Vec<Pass>,
        /// Its images and buffers.
        pub resources: Vec<Resource>,
    }

    /// A pass, for one camera.
    pub struct Pass {
        /// Its name.
        pub name: String,
        /// The feature that enqueued it, or null for the host's.
        pub feature: Option<String>,
        /// `fragment`, `geometry` or `compute`; for a native pass also `graphics`, `rayTracing`, `transfer` or `cut`.
        pub kind: String,
        /// Its phase, if it has one.
        pub phase: Option<Phase>,
        /// Whether it ran.
        pub status: Status,
        /// Why it was skipped, or why it could not be.
        pub why: String,
        /// The x, y, width and height that it may draw in, or that a compute pass covers if it works pixel by pixel.
        pub scissor: Option<[u32; 4]>,
        /// Pixels shaded or compute invocations: 0 when skipped, null when unknown.
        pub shaded: Option<u64>,
        /// The `id` of the pass whose draw does its work too. Its step and render pass are then that one's.
        pub fused: Option<u32>,
        /// Why it is not one draw with the pass whose pixels it reads.
        #[serde(default, skip_serializing_if = "String::is_empty")]
        pub unfused: String,
        /// The bytes that it moves. The first pass of a render pass has its loads and clears, and the last its stores.
        pub traffic: Option<Traffic>,
        /// An index into `renderPasses`.
        pub render_pass: Option<u32>,
        /// The names of the resources that it only reads.
        pub reads: Vec<String>,
        /// The names of the resources that it writes.
        pub writes: Vec<String>,
        /// Its time on the GPU, in milliseconds.
        pub gpu_ms: Option<f64>,
        /// The driver's figures for its fragment or compute shader, if the driver gives any.
        pub statistics: Option<Statistics>,
        /// The file that enqueued it.
        pub file: Option<String>,
        /// The line that enqueued it.
        pub line: Option<u32>,
        /// Its place, from 0, in the order that the whole frame's passes take effect.
        pub id: u32,
        /// An index into `declarations.passes`.
        pub declared: u32,
        /// An index into `steps`, if it ran.
        pub step: Option<u32>,
        /// The queue of that step's segment.
        pub queue: Option<Queue>,
        /// Each of its uses, in the order declared.
        pub uses: Vec<Use>,
    }

    /// What a pass does with a resource.
    pub struct Use {
        /// The resource's `id`.
        pub resource: u32,
        /// How it is used.
        pub usage: Usage,
        /// For a write, what becomes of the earlier contents.
        pub contents: Contents,
        /// Which part.
        pub range: Range,
        /// The `id` of each pass whose write it sees.
        pub sees: Vec<u32>,
    }

    /// An image or a buffer.
    pub struct Resource {
        /// The declared name, which its renamed versions and snapshots share.
        pub name: String,
        /// Its size in memory. It is an estimate unless it has a heap.
        pub bytes: u64,
        /// The first of this section's `passes` to use it.
        pub first: Option<u32>,
        /// The last of this section's `passes` to use it.
        pub last: Option<u32>,
        /// An index into `heaps`, or null if it is imported or unused.
        pub heap: Option<u32>,
        /// Its first byte in the heap.
        pub offset: Option<u64>,
        /// Its number, from 0, among the whole frame's resources.
        pub id: u32,
        /// What it is.
        pub extent: Extent,
        /// Whether it outlives the frame.
        pub imported: bool,
        /// Whether it was declared, or made for a pass that reads what it writes.
        pub origin: Origin,
        /// Why it exists and has the memory that it has.
        pub why: String,
        /// The first and last of `steps` during which it is in use.
        pub steps: Option<[u32; 2]>,
    }

    /// A run of steps for one queue, which one thread records into one command buffer.
    pub struct Segment {
        /// Where it runs.
        pub queue: Queue,
        /// Indices into `steps`. One that only waits or signals has none.
        pub steps: Vec<u32>,
        /// Indices into `segments`: the earlier ones of other queues that must finish before it starts.
        pub waits: Vec<u32>,
        /// Why it does not continue the one before it on its queue.
        pub why: String,
    }

    /// One thing that is recorded.
    pub struct Step {
        /// What it records.
        pub kind: StepKind,
        /// The reason for a full barrier, a clear or a copy.
        #[serde(default, skip_serializing_if = "String::is_empty")]
        pub why: String,
        /// What would spare a clear or a copy, or make it smaller.
        #[serde(default, skip_serializing_if = "String::is_empty")]
        pub remedy: String,
        /// The x, y, width and height of the image that a clear or a copy covers, in its first mip.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub region: Option<[u32; 4]>,
        /// The bytes that a clear or a copy moves.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub traffic: Option<Traffic>,
        /// The `id` of the next pass to run, which is the one that a barrier, clear or copy prepares for.
        pub pass: Option<u32>,
        /// The `id` of what is cleared, or of a copy's source and destination.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub resources: Vec<u32>,
        /// The barriers of one `vkCmdPipelineBarrier2`.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub barriers: Vec<Barrier>,
    }

    /// A dependency on part of one resource.
    pub struct Barrier {
        /// The resource's `id`.
        pub resource: u32,
        /// Which part.
        pub range: Range,
        /// What it waits for, and the old layout.
        pub src: State,
        /// What waits, and the new layout.
        pub dst: State,
        /// What it prevents.
        pub hazard: Hazard,
        /// The queues from and to which it moves the contents. It is listed on both, as a release and an acquire.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub queues: Option<[Queue; 2]>,
        /// What it does, in words.
        pub why: String,
    }

    /// One `vkCmdBeginRendering`.
    pub struct RenderPass {
        /// The width and height that it draws at.
        pub size: [u32; 2],
        /// Whether each layer of its attachments is a view.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub multiview: bool,
        /// Why it does not continue the one before it.
        pub why: String,
        /// Whether its one pass is recorded into secondary command buffers.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub secondary: bool,
        /// Its targets.
        pub attachments: Vec<Attachment>,
    }

    /// One target of a render pass.
    pub struct Attachment {
        /// The resource's `id`.
        pub resource: u32,
        /// Which part. A volume's slices count as its layers.
        pub range: Range,
        /// What it starts as.
        pub load: Load,
        /// What becomes of it.
        pub store: Store,
        /// The reason for both.
        pub why: String,
    }

    /// One allocation.
    pub struct Heap {
        /// Its size.
        pub bytes: u64,
        /// Only resources of one class share a heap.
        pub class: u32,
        /// Whether its one resource asked for memory of its own.
        pub dedicated: bool,
    }

    /// What a frame cost the CPU.
    #[derive(Default)]
    pub struct CpuTimes {
        /// Compiling the graph, in milliseconds.
        pub compile_ms: f64,
        /// Recording its commands, in milliseconds.
        pub record_ms: f64,
        /// Each feature's hooks.
        pub hooks: Vec<HookTime>,
    }

    /// The time that one feature's hooks took.
    pub struct HookTime {
        /// The feature.
        pub feature: String,
        /// In milliseconds.
        pub ms: f64,
    }

    /// An error or a warning.
    pub struct Message {
        /// Whether it fails a run.
        pub severity: Severity,
        /// Its kind.
        pub code: Code,
        /// What is wrong and what would work.
        pub message: String,
        /// The author's file, if one is to blame.
        pub file: Option<String>,
        /// Counted from 1.
        pub line: Option<u32>,
        /// In characters, counted from 1.
        pub column: Option<u32>,
    }
}

impl Default for Dump {
    /// A dump of no frame, to carry the diagnostics of a run that never drew one.
    fn default() -> Self {
        Self {
            version: VERSION,
            device: None,
            estimated: true,
            transient_bytes: 0,
            unaliased_bytes: 0,
            peak_live_bytes: 0,
            traffic: None,
            cameras: Vec::new(),
            once: Section { name: "once".into(), ..Section::default() },
            segments: Vec::new(),
            steps: Vec::new(),
            render_passes: Vec::new(),
            heaps: Vec::new(),
            leftover: None,
            cpu: None,
            diagnostics: Vec::new(),
            pictures: Vec::new(),
            declarations: Input::default(),
        }
    }
}

impl Dump {
    /// `once`, then each camera.
    pub fn sections(&self) -> impl Iterator<Item = &Section> {
        std::iter::once(&self.once).chain(&self.cameras)
    }

    /// The passes of all sections.
    pub fn passes(&self) -> impl Iterator<Item = &Pass> {
        self.sections().flat_map(|section| &section.passes)
    }

    /// The resources of all sections.
    pub fn resources(&self) -> impl Iterator<Item = &Resource> {
        self.sections().flat_map(|section| &section.resources)
    }

    /// The dump as indented JSON. Equal dumps give equal text.
    pub fn to_json(&self) -> String {
        // Only a map with keys that are not strings could fail, and there is none.
        serde_json::to_string_pretty(self).unwrap_or_default() + "\n"
    }
}

impl From<&Diagnostic> for Message {
    fn from(diagnostic: &Diagnostic) -> Self {
        let location = diagnostic.location.as_ref();
        Self {
            severity: diagnostic.code.severity(),
            code: diagnostic.code,
            message: diagnostic.message.clone(),
            file: location.map(|at| at.file.to_string()),
            line: location.map(|at| at.line).filter(|&line| line > 0),
            column: location.map(|at| at.column).filter(|&column| column > 0),
        }
    }
}
