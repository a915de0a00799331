//! Declarations and dumps. Whatever compiles must pass the plan checker.

use framewright::{
    check::{RandomFrame, check},
    dump::{Dump, diff},
    glam::Vec3,
    graph::{
        Aabb, Camera, Compiler, Contents, Declarations, ImageDesc, ImageKind, Import, Layout, Options, PassKind, Queue,
        Raw, Resource, ResourceId, Scope, Shape, Size, State, Subresources, Usage, Use,
    },
    schema::{Format, Keyword},
};
use libfuzzer_sys::arbitrary::Unstructured;

use crate::input::pick;

const SIDES: [u32; 7] = [0, 1, 3, 16, 65_536, 65_537, u32::MAX];
const FLOATS: [f32; 8] = [0.0, -1.0, 0.3, 2.0, 1e-30, 1e30, f32::INFINITY, f32::NAN];

/// Leaves most values as they are, so that frames often get past validation.
struct Editor<'a>(Unstructured<'a>);

impl Editor<'_> {
    fn edit<T: Copy>(&mut self, value: T, choices: &[T]) -> T {
        if self.0.arbitrary::<u8>().unwrap() < 252 { value } else { pick(&mut self.0, choices) }
    }

    fn resource(&mut self, resource: Resource) -> Resource {
        let shape = match resource.shape {
            Shape::Buffer(bytes) => Shape::Buffer(self.edit(bytes, &[0, 3, 4, 1 << 40, u64::MAX - 3])),
            Shape::Structure(level, bytes) => Shape::Structure(level, self.edit(bytes, &[0, 3, u64::MAX])),
            Shape::Image(desc) => Shape::Image(ImageDesc {
                format: self.edit(desc.format, Format::ALL),
                size: match desc.size {
                    Size::Scaled(scale) => Size::Scaled(self.edit(scale, &FLOATS)),
                    Size::Dynamic(scale) => Size::Dynamic(self.edit(scale, &FLOATS)),
                    Size::Fixed(sides) => Size::Fixed(sides.map(|side| self.edit(side, &SIDES))),
                },
                mips: self.edit(desc.mips, &[0, 1, 2, 17, u8::MAX]),
                layers: self.edit(desc.layers, &[0, 1, 6, 12, u16::MAX]),
                kind: self.edit(desc.kind, &[ImageKind::D2, ImageKind::D3, ImageKind::Cube, ImageKind::CameraLayers]),
                samples: self.edit(desc.samples, &[0, 1, 3, 4, 128]),
            }),
        };
        let per_camera = self.edit(resource.per_camera, &[false, true]);
        let import = self.edit(resource.import, &[None]);
        let import = import.map(|import| Import { entry: self.state(import.entry), exit: self.state(import.exit) });
        Resource { shape, per_camera, import, ..resource }
    }

    fn state(&mut self, state: State) -> State {
        let layout = self.edit(state.layout, &[Layout::UNDEFINED, Layout::GENERAL, Layout::SHADER_READ_ONLY]);
        let broad = [State::resting, State::readable, State::anything].map(|state| state(layout));
        self.edit(State { layout, ..state }, &broad)
    }

    fn a_use(&mut self, used: Use) -> Use {
        use Usage::*;
        let usages = [
            Sampled,
            StorageRead,
            StorageWrite,
            Indirect,
            TransferWrite,
            Color,
            DepthRead,
            DepthWrite,
            Host,
            Input,
            Resolve,
            ResolveMin,
            ShadingRate,
            Traced,
            Build,
            BuildScratch,
            RawRead,
        ];
        let Subresources { mip, mips, layer, layers } = used.range;
        let [mip, mips] = [mip, mips].map(|count| self.edit(count, &[0, 1, 2, u8::MAX]));
        let [layer, layers] = [layer, layers].map(|count| self.edit(count, &[0, 1, 2, u16::MAX]));
        Use {
            resource: ResourceId(self.edit(used.resource.0, &[0, 1, 2, 3, 4, 5, u32::MAX])),
            usage: self.edit(used.usage, &usages),
            contents: self.edit(used.contents, &[Contents::Keep, Contents::Overwrite, Contents::Clear]),
            range: Subresources { mip, mips, layer, layers },
            ..used
        }
    }

    fn frame(&mut self, sound: &Declarations) -> Declarations {
        let mut frame = Declarations::default();
        frame.set_threads(self.edit(sound.threads(), &[0, 1, 2, 64, usize::MAX]));
        for camera in sound.cameras() {
            let size = camera.size.map(|side| self.edit(side, &SIDES));
            frame.camera("camera", Camera { size, proj: camera.proj * self.edit(1.0, &FLOATS), ..*camera });
        }
        for &resource in sound.resources() {
            frame.resource("resource", self.resource(resource));
        }
        for pass in sound.passes() {
            let edited = match self.edit(pass.kind, &[PassKind::Graphics, PassKind::Compute, PassKind::Transfer]) {
                PassKind::Cut => frame.cut("cut", sound.handovers(pass)),
                kind => {
                    let uses = sound.uses(pass).iter().enumerate();
                    uses.fold(frame.pass("pass", kind), |edited, (index, &used)| {
                        match sound.raws(pass).find(|raw| raw.0 == index) {
                            Some((_, raw)) => {
                                edited.uses_raw(self.a_use(used), Raw { state: self.state(raw.state), ..raw })
                            }
                            None => edited.uses(self.a_use(used)),
                        }
                    })
                }
            };
            let boxes = FLOATS.map(|reach| Some(Aabb { min: Vec3::NEG_ONE, max: Vec3::splat(reach) }));
            let edited = edited.scope(self.edit(pass.scope, &[Scope::Before, Scope::EachCamera, Scope::After]));
            let edited = edited.bounds(self.edit(pass.bounds, &boxes)).idle(self.edit(pass.idle, &[1, 2, u64::MAX]));
            let edited = edited.cameras(pass.cameras).empty(pass.empty).failed(pass.failed);
            let edited = edited.queue(self.edit(pass.queue, &Queue::ALL));
            let edited = if self.edit(pass.secondary, &[false, true]) { edited.secondary() } else { edited };
            let edited = if self.edit(pass.multiview, &[false, true]) { edited.multiview() } else { edited };
            if self.edit(pass.keep, &[true]) {
                edited.keep();
            }
        }
        frame
    }
}

pub fn declarations(bytes: &[u8]) {
    let mut input = Unstructured::new(bytes);
    let RandomFrame { frame, mut memory } = RandomFrame::new(input.arbitrary::<u32>().unwrap().into());
    let (reference, poison, shuffle) = input.arbitrary::<(bool, bool, Option<u8>)>().unwrap();
    let mut compiler = Compiler::new(Options { reference, poison, shuffle: shuffle.map(u64::from), uncached: false });
    // The sound frame comes second, to show that neither a refusal nor the cache leaves anything behind.
    for frame in [&Editor(input).frame(&frame), &frame] {
        if let Ok(compiled) = compiler.compile(frame, &mut memory) {
            check(frame, compiled).unwrap();
        }
    }
}

pub fn dump_seeds() -> Vec<Vec<u8>> {
    let frames = (0..200).map(RandomFrame::new);
    let dump = |RandomFrame { frame, mut memory }| {
        let mut compiler = Compiler::default();
        let dump = Dump::new(&frame, compiler.compile(&frame, &mut memory).unwrap(), &memory, |_, _, _| {});
        serde_json::to_vec(&dump).unwrap()
    };
    frames.filter(|random| (1..5).contains(&random.frame.passes().len())).map(dump).collect()
}

pub fn dump(bytes: &[u8]) {
    let Ok(dump) = Dump::from_json(bytes) else { return };
    assert!(dump.to_html().ends_with("</html>\n") && dump.to_dot().ends_with("}\n") && diff(&dump, &dump).is_empty());
    if let Ok(again) = dump.recompile() {
        check_plan(&Dump::from_json(again.to_json().as_bytes()).unwrap());
    }
}

pub fn check_plan(dump: &Dump) {
    let mut replay = dump.replay().unwrap();
    let mut compiler = Compiler::new(replay.options);
    check(&replay.frame, compiler.compile(&replay.frame, replay.memory.as_mut()).unwrap()).unwrap();
}
