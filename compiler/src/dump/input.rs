//! The compiler's input as a dump holds it.

use framewright_schema::Format;
use rustc_hash::FxHashSet;

use super::{
    Contents, Extent, ImageKind, Level, Number, PassKind, Queue, Range, Scope, State, Usage,
    words::{flag_names, records},
};
use crate::graph::{self, CameraMask, Compiled, Declarations, Memory, PassId, ResourceId};

records! {
    /// All that it takes to compile the frame again.
    #[derive(Default)]
    pub struct Input {
        /// How it was compiled.
        pub options: OptionsInput,
        /// The cameras.
        pub cameras: Vec<CameraInput>,
        /// The images and buffers.
        pub resources: Vec<ResourceInput>,
        /// The passes, in the order declared.
        pub passes: Vec<PassInput>,
        /// What each kind of transient resource needs.
        pub memory: Vec<MemoryInput>,
        /// The largest heap, if there is a limit.
        pub max_heap_bytes: Option<u64>,
        /// The queues that the device has beside its graphics queue.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub queues: Vec<Queue>,
        /// How many threads record the frame, if more than one.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub threads: Option<usize>,
    }

    /// The ways to compile other than the fastest frame.
    #[derive(Default)]
    pub struct OptionsInput {
        /// Whether this is the plain frame, with no optimisation.
        pub reference: bool,
        /// The seed of a random legal schedule.
        pub shuffle: Option<u64>,
        /// Whether dead memory is filled with garbage.
        pub poison: bool,
    }

    /// A declared camera.
    pub struct CameraInput {
        /// Its name.
        pub name: String,
        /// Its width and height.
        pub size: [u32; 2],
        /// The size that its dynamic images follow, if one was set.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub render_size: Option<[u32; 2]>,
        /// World to view space, column by column.
        pub view: [Number; 16],
        /// View to clip space, column by column.
        pub proj: [Number; 16],
    }

    /// How large a declared image is.
    pub enum SizeInput {
        /// A multiple of each camera's size.
        Scaled(Number),
        /// Width, height and depth.
        Fixed([u32; 3]),
        /// Made as a multiple of each camera's size, and drawn as that multiple of its render size.
        Dynamic(Number),
    }

    /// A declared image, buffer or acceleration structure.
    pub enum ShapeInput {
        /// An image.
        Image {
            /// Its texel format.
            #[serde(with = "super::format")]
            #[schemars(with = "super::format::AnyFormat")]
            format: Format,
            /// The size of mip 0.
            size: SizeInput,
            /// How many mips, before they are clamped to what fits.
            mips: u8,
            /// How many array layers.
            layers: u16,
            /// Its shape.
            kind: ImageKind,
            /// The samples in each texel, if more than one.
            #[serde(default, skip_serializing_if = "Option::is_none")]
            samples: Option<u8>,
        },
        /// A buffer of this many bytes.
        Buffer(u64),
        /// An acceleration structure of this many bytes.
        Structure(Level, u64),
    }

    /// A declared resource.
    pub struct ResourceInput {
        /// Its name.
        pub name: String,
        /// What it is.
        pub shape: ShapeInput,
        /// Whether each camera has its own.
        pub per_camera: bool,
        /// The four words of the `VkClearValue` that it holds until it is written.
        pub clear: [u32; 4],
        /// The states in which an import enters and leaves the frame.
        pub import: Option<[State; 2]>,
        /// Set if it is a history. The next resource is then its previous image.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub history: bool,
        /// The cameras for which nobody needs this import after the frame.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub unwanted: Vec<u8>,
    }

    /// A declared pass. One that runs once a frame counts as camera 0's.
    pub struct PassInput {
        /// Its name.
        pub name: String,
        /// What it records.
        pub kind: PassKind,
        /// When it runs.
        pub scope: Scope,
        /// Whether it is never culled.
        pub keep: bool,
        /// The queue that it asks for, if not the graphics queue.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub queue: Option<Queue>,
        /// Whether it is recorded into secondary command buffers.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub secondary: bool,
        /// Whether each layer of its attachments is a view.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub multiview: bool,
        /// If it is pixelwise, the side of the squares that it works in.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub grain: Option<u16>,
        /// The pixels that are added around its box, if any.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub margin: Option<u16>,
        /// Whether its result from an earlier frame is still there.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub cached: bool,
        /// Set if its draw does the work of earlier passes too.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub fusion: Option<FusionInput>,
        /// The cameras that its filter leaves out.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub filtered: Vec<u8>,
        /// The cameras for which it changes nothing.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub idle: Vec<u8>,
        /// The cameras for which it has nothing to draw or dispatch.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub empty: Vec<u8>,
        /// The cameras for which it cannot run.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub failed: Vec<u8>,
        /// The lowest and highest corners of its box.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub bounds: Option<[[Number; 3]; 2]>,
        /// What it uses, unless it is a cut.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub uses: Vec<UseInput>,
        /// What a cut hands to the host.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub handovers: Vec<HandoverInput>,
    }

    /// Several passes as one draw.
    pub struct FusionInput {
        /// The earlier passes, as indices into the declared ones.
        pub passes: Vec<u32>,
        /// What the draw uses.
        pub uses: Vec<UseInput>,
    }

    /// A declared use.
    pub struct UseInput {
        /// An index into the declared resources.
        pub resource: u32,
        /// How it is used.
        pub usage: Usage,
        /// For a write, what becomes of the earlier contents.
        pub contents: Contents,
        /// Shaders such as `VERTEX` or `MESH`, joined by ` | `. The default is the pass's fragment or only kind of shader.
        #[serde(default, skip_serializing_if = "String::is_empty")]
        pub shaders: String,
        /// Which part, before it is clamped to what the resource has.
        pub range: Range,
        /// How many texels around each pixel's own place it keeps to, if it promises that.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub reach: Option<u16>,
        /// What describes a raw use.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub raw: Option<RawInput>,
    }

    /// A use in Vulkan's own terms.
    pub struct RawInput {
        /// Its stages, access and layout.
        pub state: State,
        /// The usage flags that it needs.
        pub flags: u32,
    }

    /// An import that the host uses at a cut.
    pub struct HandoverInput {
        /// An index into the declared resources.
        pub resource: u32,
        /// The state that the host gets it in, or null if the host fills it.
        pub give: Option<State>,
        /// The state that it comes back in.
        pub take: State,
    }

    /// The memory that an image or buffer needs when it is used in certain ways.
    pub struct MemoryInput {
        /// What it is.
        pub extent: Extent,
        /// How it is used.
        pub usages: Vec<Usage>,
        /// The usage flags of its raw uses, if it has any.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub raw_flags: Option<u32>,
        /// Whether it never leaves one render pass, and so needs no memory on a tiled GPU.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub fleeting: bool,
        /// Its size.
        pub bytes: u64,
        /// What its offset must be a multiple of.
        pub align: u64,
        /// Only resources of one class share a heap.
        pub class: u32,
        /// Whether it needs a heap to itself.
        pub dedicated: bool,
    }
}

impl Input {
    pub(super) fn new(frame: &Declarations, compiled: &Compiled, memory: &dyn Memory) -> Self {
        let graph::Options { reference, shuffle, poison, uncached: _ } = compiled.options;
        let cameras = frame.cameras().iter().enumerate().map(|(index, camera)| CameraInput {
            name: frame.camera_name(index).into(),
            size: camera.size,
            render_size: Some(frame.render_size(index)).filter(|&size| size != camera.size),
            view: camera.view.to_cols_array().map(Number),
            proj: camera.proj.to_cols_array().map(Number),
        });
        let resources = (0..).map(ResourceId).zip(frame.resources());
        let passes = (0..).map(PassId).zip(frame.passes());
        let graph::Queues { compute, transfer } = memory.queues();
        let queues = [compute.then_some(Queue::Compute), transfer.then_some(Queue::Transfer)];
        Self {
            options: OptionsInput { reference, shuffle, poison },
            cameras: cameras.collect(),
            resources: resources.map(|(id, resource)| ResourceInput::new(frame, id, resource)).collect(),
            passes: passes.map(|(id, pass)| PassInput::new(frame, id, pass)).collect(),
            memory: requirements(&compiled.plan),
            max_heap_bytes: Some(memory.max_heap_bytes()).filter(|&bytes| bytes < u64::MAX),
            queues: queues.into_iter().flatten().collect(),
            threads: Some(frame.threads()).filter(|&threads| threads > 1),
        }
    }
}

impl ResourceInput {
    fn new(frame: &Declarations, id: ResourceId, resource: &graph::Resource) -> Self {
        let shape = match resource.shape {
            graph::Shape::Buffer(bytes) => ShapeInput::Buffer(bytes),
            graph::Shape::Structure(level, bytes) => ShapeInput::Structure(level.into(), bytes),
            graph::Shape::Image(graph::ImageDesc { format, size, mips, layers, kind, samples }) => {
                let size = match size {
                    graph::Size::Scaled(scale) => SizeInput::Scaled(Number(scale)),
                    graph::Size::Fixed(size) => SizeInput::Fixed(size),
                    graph::Size::Dynamic(scale) => SizeInput::Dynamic(Number(scale)),
                };
                ShapeInput::Image {
                    format,
                    size,
                    mips,
                    layers,
                    kind: kind.into(),
                    samples: (samples != 1).then_some(samples),
                }
            }
        };
        let import = resource.import.map(|import| [import.entry.into(), import.exit.into()]);
        let history = frame.histories().binary_search_by_key(&id, |history| history.current).is_ok();
        let name = frame.resource_name(id).into();
        let unwanted = frame.unwanted().iter().filter(|it| it.0 == id).fold(0, |all, (_, cameras)| all | cameras);
        let unwanted = listed(frame, unwanted);
        Self { name, shape, per_camera: resource.per_camera, clear: resource.clear.0, import, history, unwanted }
    }
}

impl PassInput {
    fn new(frame: &Declarations, id: PassId, pass: &graph::Pass) -> Self {
        let handovers = frame.handovers(pass);
        // Each handover implies a use.
        let mut raws = frame.raws(pass).peekable();
        let uses = frame.own_uses(id).iter().enumerate().skip(handovers.len()).map(|(index, used)| UseInput {
            raw: raws
                .next_if(|raw| raw.0 == index)
                .map(|(_, raw)| RawInput { state: raw.state.into(), flags: raw.flags }),
            ..UseInput::new(used)
        });
        let fused = &frame.fused()[frame.fused().partition_point(|&(_, into)| into < id)..];
        let passes: Vec<u32> = fused.iter().take_while(|&&(_, into)| into == id).map(|(fused, _)| fused.0).collect();
        let handovers = handovers.iter().map(|handover| HandoverInput {
            resource: handover.resource.0,
            give: handover.give.map(State::from),
            take: handover.take.into(),
        });
        Self {
            name: frame.pass_name(id).into(),
            kind: pass.kind.into(),
            scope: pass.scope.into(),
            keep: pass.keep,
            queue: Some(pass.queue.into()).filter(|&queue| queue != Queue::Graphics),
            secondary: pass.secondary,
            multiview: pass.multiview,
            grain: Some(pass.grain).filter(|&grain| grain != 0),
            margin: Some(pass.margin).filter(|&margin| margin != 0),
            cached: pass.spared != 0 && frame.fused().binary_search_by_key(&id, |&(fused, _)| fused).is_err(),
            fusion: (!passes.is_empty())
                .then(|| FusionInput { passes, uses: frame.uses(pass).iter().map(UseInput::new).collect() }),
            filtered: listed(frame, !pass.cameras),
            idle: listed(frame, pass.idle),
            empty: listed(frame, pass.empty),
            failed: listed(frame, pass.failed),
            bounds: pass.bounds.map(|bounds| [bounds.min, bounds.max].map(|corner| corner.to_array().map(Number))),
            uses: uses.collect(),
            handovers: handovers.collect(),
        }
    }
}

impl UseInput {
    fn new(used: &graph::Use) -> Self {
        Self {
            resource: used.resource.0,
            usage: used.usage.into(),
            contents: used.contents.into(),
            shaders: flag_names(used.shaders),
            range: used.range.into(),
            reach: Some(used.reach).filter(|&reach| reach != graph::Use::ANYWHERE),
            raw: None,
        }
    }
}

fn listed(frame: &Declarations, cameras: CameraMask) -> Vec<u8> {
    let columns = frame.cameras().len().clamp(1, graph::MAX_CAMERAS) as u8;
    (0..columns).filter(|camera| cameras >> camera & 1 == 1).collect()
}

fn requirements(plan: &graph::Plan) -> Vec<MemoryInput> {
    let mut seen = FxHashSet::default();
    let placed = plan.physicals.iter().filter_map(|physical| Some((physical, physical.placement?.needs)));
    placed
        .filter(|(physical, _)| seen.insert((physical.extent, physical.usages)))
        .map(|(physical, graph::Requirements { bytes, align, class, dedicated })| MemoryInput {
            extent: physical.extent.into(),
            usages: Usage::ALL.iter().copied().filter(|&usage| physical.usages.contains(usage.into())).collect(),
            raw_flags: Some(physical.usages.raw_flags).filter(|&flags| flags != 0),
            fleeting: physical.usages.is_fleeting(),
            bytes,
            align,
            class,
            dedicated,
        })
        .collect()
}
