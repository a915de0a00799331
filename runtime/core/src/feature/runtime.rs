//! One frame's work: the scene's script, the hooks, the host's passes, and their order.
//!
//! Each author, whether the host or a feature, fills a list of passes of its own. What one list needs from another,
//! such as a `@shared.` resource, is looked up only when all are full, so the order in which hooks run changes nothing.

use std::{io::Write, time::Duration};

use framewright_compiler::graph::Aabb;
use framewright_schema::{Diagnostic, Limits, Location};

use super::{
    FrameInfo, FrameResults, RenderFeatures, SceneCommand,
    camera_names::CameraNames,
    catalog::Catalog,
    lifecycle::{Halt, Live, Moment, Shared, Slot, lists},
    supplies::{self, Supplies},
};
use crate::{
    assets::{Assets, bad_declaration},
    pass::{
        Budget, Desk, HostPasses, Links, Lists, Pass, PassList, Passes, ResourceDesc, Schedule, SharedResources, View,
    },
    project::{Place, Project},
    roster::Roster,
    script::{Hook, Role, Script, Watchdog},
};

/// Waking other threads costs about this much, so hooks that would save less run on the calling one.
const WORTH_A_THREAD: Duration = Duration::from_micros(50);

pub(super) struct SceneScript {
    /// As the scene file gives it, with the line that does.
    pub path: (String, Option<Location>),
    /// `None` until the first update.
    pub slot: Option<Slot>,
    /// Whether its files have changed.
    pub stale: bool,
    /// The last version that loaded, while a newer one does not.
    earlier: Option<Script>,
}

impl SceneScript {
    fn running(&self) -> Option<&Script> {
        self.slot.as_ref()?.as_ref().ok()
    }
}

/// A project's assets and live features. It turns them into checked passes, and needs no GPU.
///
/// ```
/// use framewright::{feature::{FeatureRef, FrameInfo, Runtime}, project::Project};
///
/// let mut project = Project::in_memory();
/// project.insert("red.shader/shader.wgsl", "fn fragment(in: ScreenData) -> vec4f { return vec4f(1, 0, 0, 1); }");
/// project.insert("Red.renderFeature/init.luau", r#"return { render = function(ctx)
///     ctx.enqueue { kind = "fragment", shader = "red", phase = "afterLighting", outputs = { "@scene.shaded" } }
/// end }"#);
/// let mut runtime = Runtime::new(project, Default::default());
/// runtime.create_feature(&FeatureRef::Name("Red".into()), &[])?;
/// runtime.run_frame(&FrameInfo::default(), &(), &[]);
/// assert_eq!(runtime.pass_names().collect::<Vec<_>>(), ["red"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Runtime {
    /// The project, what is loaded from it, and the diagnostics.
    pub assets: Assets,
    pub(super) shared: Shared,
    pub(super) live: Vec<Live>,
    pub(super) script: Option<SceneScript>,
    pub(super) render_features: RenderFeatures,
    /// What was wrong with that list when it was last applied.
    pub(super) list_errors: Vec<Diagnostic>,
    pub(super) host: PassList,
    supplies: Supplies,
    shared_resources: SharedResources,
    pub(crate) links: Links,
    camera_names: CameraNames,
    /// Set when a feature starts or a file is reloaded, until the renderer has looked the passes over.
    pub(crate) rewritten: bool,
    schedule: Schedule,
}

impl Lists for Runtime {
    fn count(&self) -> usize {
        2 + self.live.len()
    }

    fn list(&self, index: usize) -> Option<&PassList> {
        match index {
            0 => Some(&self.host),
            1 => Some(&self.supplies.list),
            _ => self.live.get(index - 2)?.script.as_ref().ok().map(Script::list),
        }
    }
}

impl Runtime {
    /// A runtime with no features.
    pub fn new(project: Project, limits: Limits) -> Self {
        // A closed pipe is no reason to lose the frame.
        let print = Box::new(|line: &str| drop(writeln!(std::io::stdout(), "{line}")));
        let watchdog = Watchdog::new(limits.threads);
        Self {
            assets: Assets::new(project, limits),
            shared: Shared { roster: Roster::default(), catalog: Catalog::default(), watchdog, print },
            live: Vec::new(),
            script: None,
            render_features: RenderFeatures::default(),
            list_errors: Vec::new(),
            host: PassList::default(),
            supplies: Supplies::default(),
            shared_resources: SharedResources::default(),
            links: Links::default(),
            camera_names: CameraNames::default(),
            rewritten: false,
            schedule: Schedule::default(),
        }
    }

    /// Sends each line that scripts print to `print`, and not to standard output. The order is the same in every run.
    pub fn set_print(&mut self, print: impl FnMut(&str) + Send + 'static) {
        self.shared.print = Box::new(print);
    }

    /// Sets the scene's script, by its path from the project's root. `location` is where that path is written.
    pub fn set_script(&mut self, path: Option<&str>, location: Option<Location>) {
        if let Some(script) = self.script.as_mut().filter(|script| Some(script.path.0.as_str()) == path) {
            script.path.1 = location;
            return;
        }
        let new =
            path.map(|path| SceneScript { path: (path.to_owned(), location), slot: None, stale: true, earlier: None });
        let Some(old) = std::mem::replace(&mut self.script, new) else { return };
        old.slot.into_iter().chain(old.earlier.map(Ok)).for_each(|old| self.shared.release(old, &mut self.assets));
    }

    /// Runs the scene script's `update`, and gives what it asks of the host before this frame's hooks.
    pub fn update(&mut self, frame: &FrameInfo, results: &dyn FrameResults) -> Vec<SceneCommand> {
        let moment = Moment { frame, results };
        self.reconcile(moment);
        self.load_script(moment);
        let Some(slot) = self.script.as_mut().and_then(|script| script.slot.as_mut()) else { return Vec::new() };
        let Ok(script) = slot else { return Vec::new() };
        let error = script.call(&self.shared.world(&mut self.assets, moment), Hook::Update, None).err();
        self.shared.settle(slot, error, false, &mut self.assets);
        slot.as_mut().map(Script::take_commands).unwrap_or_default()
    }

    /// A new version takes over what the old one made, which it may only make in frame 0.
    fn load_script(&mut self, moment: Moment<'_>) {
        let Some(SceneScript { path: (path, location), slot, stale: stale @ true, earlier }) = &mut self.script else {
            return;
        };
        *stale = false;
        *earlier = slot.take().and_then(Result::ok).or(earlier.take());
        let file = script_file(&mut self.assets.project, path).map_err(|error| error.at(location.clone()));
        let new = file.and_then(|file| Script::new(Role::Scene, file, PassList::default(), &self.assets.limits));
        let new = slot.insert(new.map_err(|error| Halt { error, files: Vec::new() }));
        self.shared.run_vital(new, &mut self.assets, moment, |script, world| script.load(world).map(drop));
        if let Ok(new) = new {
            earlier.take().into_iter().for_each(|old| new.succeed(old, &mut self.assets));
        }
    }

    /// Declares a private resource of the host's, which lives until its name is declared differently.
    pub fn declare(
        &mut self,
        name: &str,
        desc: impl Into<ResourceDesc>,
        frame: &FrameInfo,
    ) -> Result<View, Diagnostic> {
        let budget = Budget { frame, limits: &self.assets.limits };
        let handle = self.host.resources.declare(name, desc.into(), true, || None, budget)?;
        self.host.resources.view(handle, budget)
    }

    /// Has the next frame warn if this name, which the host gave, seems to be a slip for one of its cameras.
    pub(crate) fn check_camera_name(&mut self, name: &str, frame: &FrameInfo) {
        drop(self.host.camera_bits(frame, None, [Ok(name)]));
    }

    /// Runs every feature's `render` and checks `host_passes`. Errors go to the diagnostics, and cost only the feature
    /// or the host's pass that they are in.
    pub fn run_frame(&mut self, frame: &FrameInfo, results: &dyn FrameResults, host_passes: &[Pass]) {
        let moment = Moment { frame, results };
        self.reconcile(moment);
        if self.assets.collect_shaders(!self.assets.in_background) {
            self.shared.set_up(&mut self.live, &mut self.assets, moment);
        }
        self.assets.sweep_textures();
        self.run_hooks(moment);
        self.assets.advance_materials();
        self.write_host_passes(frame, host_passes);
        let Self { assets, live, host, supplies, shared_resources, links, camera_names, script, .. } = self;
        camera_names.see(frame, &mut assets.diagnostics);
        let scripts = live.iter().flat_map(|live| &live.script);
        shared_resources.collect([&*host].into_iter().chain(scripts.map(Script::list)), assets);
        let (limits, mut errors) = (&assets.limits.clone(), Vec::new());
        links.resolve(assets, (live, shared_resources), Budget { frame, limits }, |error| errors.push(error));
        // A feature that is not set up yet may be the one to share what a material names.
        errors.retain(|_| !live.iter().any(|live| live.warmth.is_compiling()));
        for list in [&mut *host].into_iter().chain(lists(live)) {
            camera_names.judge(list, frame, script.as_ref().and_then(SceneScript::running));
            list.resolve(shared_resources, links, frame, assets);
        }
        errors.extend(supplies.write((host, live), links, assets, Budget { frame, limits }).err());
        errors.into_iter().for_each(|error| assets.diagnostics.report(error));
        let mut schedule = std::mem::take(&mut self.schedule);
        schedule.sort(self);
        self.schedule = schedule;
    }

    /// Gives the passes that follow entities their bounds. `place` has an entity's box, or `None` if that is not known.
    pub(crate) fn place_passes(&mut self, mut place: impl FnMut(&Assets, u32) -> Option<Aabb>) {
        let Self { assets, live, host, .. } = self;
        for list in [host].into_iter().chain(lists(live)) {
            list.place_passes(|entity| place(assets, entity));
        }
    }

    /// Lets the features that waited for their pipelines draw, from the next frame on.
    pub(crate) fn release_held(&mut self) {
        for live in self.live.iter_mut().filter(|live| !live.warmth.is_compiling()) {
            live.script.iter_mut().for_each(|script| script.list_mut().held = false);
        }
    }

    fn run_hooks(&mut self, moment: Moment<'_>) {
        let Self { assets, live, shared, .. } = self;
        let times = live.iter().flat_map(|live| &live.script).map(Script::time);
        let saved = times.clone().sum::<Duration>() - times.max().unwrap_or_default();
        assets.diagnostics.hold();
        let workers = assets.workers.clone();
        let world = shared.world(assets, moment);
        let render = |Live { member, script, error, warmth }: &mut Live| {
            if let Ok(script) = script
                && warmth.advance(moment.frame, script.list().held)
            {
                *error = script.call(&world, Hook::Render, Some(&member.values)).err();
            }
        };
        if saved > WORTH_A_THREAD {
            workers.map(live, render);
        } else {
            live.iter_mut().for_each(render);
        }
        assets.diagnostics.release();
        live.iter_mut().for_each(|live| shared.settle(&mut live.script, live.error.take(), false, assets));
    }

    fn write_host_passes(&mut self, frame: &FrameInfo, passes: &[Pass]) {
        let Self { assets, host, .. } = self;
        host.clear();
        if let Err(error) = host.resources.begin_frame(Budget { frame, limits: &assets.limits }) {
            assets.diagnostics.report(bad_declaration(format!("the host's resources: {}", error.message)));
        }
        let limits = &assets.limits.clone();
        for pass in passes {
            let mut desk = Desk::for_host(host, assets, Budget { frame, limits });
            if let Err(error) = pass.read(&mut desk, |writer| writer.finish()) {
                assets.diagnostics.report(error);
            }
        }
    }

    /// Declares the targets of a host's YAML document, and gives them with its passes.
    pub(crate) fn read_passes(&mut self, yaml: &str, frame: &FrameInfo) -> Result<HostPasses, Diagnostic> {
        HostPasses::read(yaml, &mut self.host, &mut self.assets, frame)
    }

    pub(crate) fn name_view(&mut self, name: &str, view: View) {
        self.host.resources.others.insert(name.to_owned(), view);
    }

    /// Starts and ends VMs until they are those that should be live.
    fn reconcile(&mut self, moment: Moment<'_>) {
        if self.shared.roster.changed {
            self.schedule.clear();
            self.rewritten |= self.shared.reconcile(&mut self.live, &mut self.assets, moment);
            if self.live.iter().any(|live| live.warmth.is_compiling()) {
                supplies::compile_in_background(&mut self.assets, &moment.frame.host.supplied);
            }
        }
    }

    /// Runs each running feature's `teardown`, the last one's first, and takes them all down. A
    /// [`Renderer`](crate::Renderer) does this when it is shut down or dropped.
    pub fn shut_down(&mut self, frame: &FrameInfo, results: &dyn FrameResults) {
        self.schedule.clear();
        while let Some(live) = self.live.pop() {
            self.shared.tear_down(live, &mut self.assets, Moment { frame, results });
        }
        // This also drops whatever a `teardown` asked to create.
        self.shared.roster.members.clear();
    }

    pub(crate) fn passes(&self) -> Passes<'_> {
        self.schedule.of(self)
    }

    /// The names of the frame's passes, in the order that they take effect.
    pub fn pass_names(&self) -> impl Iterator<Item = &str> {
        self.passes().iter().map(|(list, pass)| list.name(pass))
    }

    /// The offset in pixels that the last feature to ask wants for a camera this frame.
    pub fn jitter(&self, camera: usize) -> [f32; 2] {
        self.passes()
            .lists()
            .filter(|list| !list.held)
            .filter_map(|list| *list.jitter.get(camera)?)
            .last()
            .unwrap_or_default()
    }

    /// Whether a script calls `renderer.feature.shaded`, so that pixels are worth counting.
    pub fn wants_shaded(&self) -> bool {
        self.scripts().any(Script::wants_shaded)
    }

    /// The CPU time of the scene script's last `update`.
    pub fn script_time(&self) -> Duration {
        self.scene_script().map_or(Duration::ZERO, Script::time)
    }

    fn scene_script(&self) -> Option<&Script> {
        self.script.as_ref()?.running()
    }

    fn scripts(&self) -> impl Iterator<Item = &Script> {
        self.live.iter().flat_map(|live| &live.script).chain(self.scene_script())
    }
}

/// A script outside the root has its own folder as its project.
fn script_file(project: &mut Project, path: &str) -> Result<Place, Diagnostic> {
    let file = match project.root().join(path) {
        Some(_) => project.find_file(&project.root(), path, "script"),
        None => project.outside(&project.locate(path.replace('\\', "/").as_ref())),
    };
    file.inspect(|file| project.keep_root(file)).map_err(crate::assets::bad_file)
}
