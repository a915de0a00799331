//! One sandboxed Luau program, a feature or the scene's script, and the API that it sees.
//!
//! Hooks may run in parallel, so a script changes nothing shared while it runs. It writes its passes to a list of its
//! own, and its changes to materials and features wait until the runtime commits them, in the order of the features.

mod api;
mod caches;
mod commands;
mod drafts;
mod host;
mod luau;
mod modules;
mod outline;
mod repeats;
mod vm;
mod world;

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use framewright_schema::{Code, Diagnostic, Limits, Location, Settings, nearest};

pub use self::commands::{Capture, CaptureSource, SceneCommand};
pub(crate) use self::{
    host::{Hook, Role},
    luau::Watchdog,
    world::{FeatureSource, World},
};
use self::{
    host::{Host, State},
    luau::{Alarm, Field, Val},
    vm::{Reply, Vm},
    world::Loader,
};
use crate::{
    assets::{Assets, bad_declaration},
    pass::{
        PassList,
        frame::{CameraInfo, FrameInfo},
        table::Datum,
    },
    project::Place,
    roster::{Roster, SettingValues},
};

pub(crate) struct Script {
    vm: Vm,
    state: State,
    file: Place,
    folder: Place,
    alarm: Arc<Alarm>,
    /// What `ctx.settings` and `ctx.cameras` were last built from.
    shown: (Option<SettingValues>, Option<Vec<CameraInfo>>),
}

impl Script {
    /// A VM for `file`, which has run nothing yet.
    pub fn new(role: Role, file: Place, list: PassList, limits: &Limits) -> Result<Self, Diagnostic> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let alarm = Arc::<Alarm>::default();
        let vm = Vm::new(limits, alarm.clone(), &api::for_role(role))?;
        // Every version of the scene's script is the same owner.
        let state =
            State::new(if role == Role::Scene { 0 } else { NEXT_ID.fetch_add(1, Ordering::Relaxed) }, role, list);
        Ok(Self { vm, state, folder: file.parent(), file, alarm, shown: (None, None) })
    }

    /// Runs the main file's top level, and gives the settings that it declares.
    pub fn load(&mut self, world: &World<'_>) -> Result<Settings, Diagnostic> {
        self.state.held.allowance.reset(world.limits.vm_bytes);
        let loader = Loader { world, folder: &self.folder, alarm: &self.alarm };
        let State { modules, list, .. } = &mut self.state;
        let main = modules.compile(&self.file, &mut list.files, loader).map_err(|error| self.place(error))?;
        let loaded = self.vm.run_main(&mut Host { state: &mut self.state, loader, hook: None }, main, world.watchdog);
        loaded.and_then(|()| self.read_main()).map_err(|error| self.place(error))
    }

    fn read_main(&mut self) -> Result<Settings, Diagnostic> {
        let (keys, modules) = (self.state.role.keys(), &self.state.modules);
        let at = |key: &str, message: String| bad_declaration(message).at(modules.first_mention(key));
        let Some(main) = self.vm.main().table() else {
            return Err(bad_declaration(format!("this file must return a table with any of: {}", keys.join(", "))));
        };
        let missing = || keys.iter().copied().filter(|key| main.get(key).is_nil());
        // Other keys are the script's own business, unless they look like a slip.
        if let Some((name, meant)) = main.names().find_map(|name| Some((name, nearest(name, missing())?))) {
            return Err(at(name, format!("nothing reads `{name}`; did you mean `{meant}`?")));
        }
        let (other, owner) = match self.state.role {
            Role::Feature => (Role::Scene, "a scene's script"),
            Role::Scene => (Role::Feature, "a feature"),
        };
        if let Some(name) = other.keys().iter().find(|name| matches!(main.get(name).read(), Val::Function)) {
            return Err(at(name, format!("only {owner} has the hook `{name}`; this file has: {}", keys.join(", "))));
        }
        for &name in keys.iter().filter(|&&key| key != "settings") {
            let hook = Field { name, raw: main.get(name) };
            if !matches!(hook.raw.read(), Val::Nil | Val::Function) {
                return Err(at(name, hook.mismatch("a function").message));
            }
        }
        let settings = Field { name: "settings", raw: main.get("settings") };
        let mut declared = BTreeMap::new();
        let entries = settings.optional(Field::entries).map_err(|error| at("settings", error.message))?;
        for setting in entries.into_iter().flatten().filter(|_| self.state.role == Role::Feature) {
            let setting = settings.named(setting)?;
            let read =
                self.state.held.allowance.copy(setting).map_err(|error| error.at(modules.first_mention(setting.name)));
            declared.insert(setting.name.to_owned(), read?);
        }
        Settings::new(declared).map_err(|(name, message)| at(&name, message))
    }

    /// Calls a hook. If it fails, the passes that it enqueued are lost.
    pub fn call(&mut self, world: &World<'_>, hook: Hook, settings: Option<&SettingValues>) -> Result<(), Diagnostic> {
        let FrameInfo { index, time, delta, cameras, .. } = world.frame;
        self.state.held.allowance.reset(world.limits.vm_bytes);
        self.state.list.clear();
        self.state.repeats.clear();
        self.vm.flush_collected(|number| self.state.kept.forget(number, &mut self.state.list));
        if hook == Hook::Render {
            self.state.list.resources.begin_frame(world.budget()).map_err(|error| self.place(error))?;
        }
        let new_settings = settings.filter(|new| self.shown.0.as_ref().is_none_or(|old| !Arc::ptr_eq(old, new)));
        let new_settings = new_settings.map(|values| {
            self.shown.0 = Some(values.clone());
            (c"settings", api::settings(values))
        });
        let device = self.shown.1.is_none().then(|| (c"device", api::device(&world.frame.device)));
        let new_cameras = (self.shown.1.as_ref() != Some(cameras)).then(|| {
            self.shown.1 = Some(cameras.clone());
            (c"cameras", api::cameras(cameras))
        });
        let clock = [(c"frame", *index as f64), (c"time", *time), (c"delta", *delta)];
        let fields = clock
            .into_iter()
            .map(|(name, number)| (name, Reply::of(number)))
            .chain(new_settings)
            .chain(new_cameras)
            .chain(device);
        let loader = Loader { world, folder: &self.folder, alarm: &self.alarm };
        let called = self.vm.call(&mut Host { state: &mut self.state, loader, hook: Some(hook) }, hook.name(), fields);
        called.map_err(|error| {
            self.state.list.clear();
            self.state.list.lost = true;
            self.place(error)
        })
    }

    fn place(&self, mut error: Diagnostic) -> Diagnostic {
        if error.code == Code::ScriptLimit {
            let name = self.list().feature().map_or_else(|| self.file.name(), ToString::to_string);
            error.message = format!("`{name}` is stopped until it is saved again: {}", error.message);
        }
        error.location = error.location.or_else(|| Some(Location::file(self.file.name())));
        error
    }

    /// Hands over what the last call did: its printed lines, its changes to materials and its requests.
    pub fn commit(&mut self, assets: &mut Assets, roster: &mut Roster, print: &mut dyn FnMut(&str)) {
        self.vm.flush_prints(print);
        self.state.held.materials.commit(assets);
        self.state.roster = None;
        self.state.requests.drain(..).for_each(|request| roster.apply(request));
    }

    /// Frees the materials and textures that it made, and gives the id under which it created features.
    pub fn release(self, assets: &mut Assets) -> u64 {
        self.state.held.materials.release(self.state.id, assets);
        self.state.held.textures.release(assets);
        self.state.id
    }

    /// Takes over what an earlier version of the scene's script made.
    pub fn succeed(&mut self, old: Self, assets: &mut Assets) {
        self.state.held.materials.adopt(old.state.held.materials);
        self.state.held.textures.adopt(old.state.held.textures, &mut self.state.list.resources, assets);
    }

    /// Looks every name up afresh, and warns again, after files have changed.
    pub fn forget_lookups(&mut self) {
        self.state.held.shaders = caches::ShaderCache::default();
        self.state.held.textures.forget_lookups();
        self.state.held.materials.forget_lookups();
        self.state.modules.forget_lookups();
        self.state.list.warned.clear();
    }

    pub fn list(&self) -> &PassList {
        &self.state.list
    }

    pub fn list_mut(&mut self) -> &mut PassList {
        &mut self.state.list
    }

    pub fn take_commands(&mut self) -> Vec<SceneCommand> {
        std::mem::take(&mut self.state.commands)
    }

    /// The Luau files that it has read or looked for.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.state.modules.files()
    }

    /// The shaders that its text seems to name, so that they can be compiled ahead and in parallel.
    pub fn likely_shaders(&self) -> impl Iterator<Item = (&Place, &str)> {
        self.state.modules.likely_shaders().map(|identity| (&self.folder, identity))
    }

    /// Starts to compile, in the background, every shader whose name is anywhere in its text.
    pub fn compile_in_background(&self, assets: &mut Assets) {
        assets.compile_in_background(self.folder.clone(), self.state.modules.quoted_names());
    }

    /// Whether one of its files has this text in quotes.
    pub fn quotes(&self, text: &str) -> bool {
        self.state.modules.quote(text)
    }

    /// Whether it has called `renderer.feature.shaded`, or looks as if it will.
    pub fn wants_shaded(&self) -> bool {
        self.state.asked_for_shaded || self.state.modules.mentions_shaded
    }

    /// What its last call was charged.
    pub fn time(&self) -> Duration {
        self.vm.time
    }
}
