//! One sandboxed Luau program, a feature or the scene's script, and the API that it sees.

mod api;
mod caches;
mod copy;
mod drafts;
mod field;
mod luau;
mod modules;
mod outline;
mod repeats;

use std::{
    collections::BTreeMap,
    ffi::CStr,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
    time::{Duration, Instant},
};

use framewright_schema::{Code, Diagnostic, Limits, Location, Settings, nearest};

pub(crate) use self::luau::Watchdog;
use self::{
    field::Field,
    luau::{Alarm, Reply, Val, Vm},
};
use crate::{
    assets::{Assets, bad_declaration},
    feature::{CameraInfo, Catalog, FrameInfo, FrameResults, Request, Roster, SceneCommand, SettingValues},
    pass::{Budget, PassList},
    project::Place,
};

/// What scripts see of the runtime while they run, perhaps in parallel.
pub(crate) struct World<'w> {
    pub frame: &'w FrameInfo,
    pub results: &'w dyn FrameResults,
    pub roster: &'w Roster,
    pub catalog: &'w Catalog,
    pub watchdog: &'w Watchdog,
    pub limits: Limits,
    pub assets: Mutex<&'w mut Assets>,
}

impl<'w> World<'w> {
    pub fn assets(&self) -> MutexGuard<'_, &'w mut Assets> {
        self.assets.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn budget(&self) -> Budget<'_> {
        Budget { frame: self.frame, limits: &self.limits }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Feature,
    Scene,
}

impl Role {
    fn keys(self) -> &'static [&'static str] {
        match self {
            Self::Feature => &["setup", "render", "teardown", "settings"],
            Self::Scene => &["update"],
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Hook {
    Setup,
    Render,
    Teardown,
    Update,
}

impl Hook {
    fn name(self) -> &'static CStr {
        match self {
            Self::Setup => c"setup",
            Self::Render => c"render",
            Self::Teardown => c"teardown",
            Self::Update => c"update",
        }
    }
}

/// A script's way to the shared assets.
#[derive(Clone, Copy)]
struct Loader<'a, 'w> {
    world: &'a World<'w>,
    /// Where names are looked up first.
    folder: &'a Place,
    alarm: &'a Alarm,
}

impl Loader<'_, '_> {
    /// The script is not charged for waiting on other hooks, compiling shaders or decoding images.
    fn with<T>(&self, work: impl FnOnce(&mut Assets) -> T) -> T {
        let asked = Instant::now();
        let mut assets = self.world.assets();
        let (waited, loading_before) = (asked.elapsed(), assets.loading_time);
        let result = work(&mut assets);
        self.alarm.excuse(waited, assets.loading_time - loading_before);
        result
    }
}

/// The Rust side of a script.
struct State {
    id: u64,
    role: Role,
    list: PassList,
    modules: modules::Modules,
    shaders: caches::ShaderCache,
    textures: caches::TextureCache,
    materials: drafts::Drafts,
    repeats: repeats::Repeats,
    allowance: copy::Allowance,
    /// The roster with this hook's own requests applied, once it has made one.
    roster: Option<Roster>,
    requests: Vec<Request>,
    commands: Vec<SceneCommand>,
    asked_for_shaded: bool,
}

/// What a native function works on.
pub(crate) struct Host<'a, 'w> {
    state: &'a mut State,
    loader: Loader<'a, 'w>,
    /// `None` while the main file's top level runs.
    hook: Option<Hook>,
}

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
        let vm = Vm::new(limits, alarm.clone(), &api::globals(role), api::context(role))?;
        let state = State {
            // Every version of the scene's script is the same owner.
            id: if role == Role::Scene { 0 } else { NEXT_ID.fetch_add(1, Ordering::Relaxed) },
            role,
            list,
            modules: modules::Modules::default(),
            shaders: caches::ShaderCache::default(),
            textures: caches::TextureCache::default(),
            materials: drafts::Drafts::default(),
            repeats: repeats::Repeats::default(),
            allowance: copy::Allowance::default(),
            roster: None,
            requests: Vec::new(),
            commands: Vec::new(),
            asked_for_shaded: false,
        };
        Ok(Self { vm, state, folder: file.parent(), file, alarm, shown: (None, None) })
    }

    /// Runs the main file's top level, and gives the settings that it declares.
    pub fn load(&mut self, world: &World<'_>) -> Result<Settings, Diagnostic> {
        self.state.allowance.reset(world.limits.vm_bytes);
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
                self.state.allowance.copy(setting).map_err(|error| error.at(modules.first_mention(setting.name)));
            declared.insert(setting.name.to_owned(), read?);
        }
        Settings::new(declared).map_err(|(name, message)| at(&name, message))
    }

    /// Calls a hook. If it fails, the passes that it enqueued are lost.
    pub fn call(&mut self, world: &World<'_>, hook: Hook, settings: Option<&SettingValues>) -> Result<(), Diagnostic> {
        let FrameInfo { index, time, delta, cameras, .. } = world.frame;
        self.state.allowance.reset(world.limits.vm_bytes);
        self.state.list.clear();
        self.state.repeats.clear();
        if hook == Hook::Render {
            self.state.list.resources.begin_frame(world.budget()).map_err(|error| self.place(error))?;
        }
        let new_settings = settings.filter(|new| self.shown.0.as_ref().is_none_or(|old| !Arc::ptr_eq(old, new)));
        let new_settings = new_settings.map(|values| {
            self.shown.0 = Some(values.clone());
            (c"settings", api::settings(values))
        });
        let new_cameras = (self.shown.1.as_ref() != Some(cameras)).then(|| {
            self.shown.1 = Some(cameras.clone());
            (c"cameras", api::cameras(cameras))
        });
        let clock = [(c"frame", *index as f64), (c"time", *time), (c"delta", *delta)];
        let fields =
            clock.into_iter().map(|(name, number)| (name, Reply::of(number))).chain(new_settings).chain(new_cameras);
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
        self.state.materials.commit(assets);
        self.state.roster = None;
        self.state.requests.drain(..).for_each(|request| roster.apply(request));
    }

    /// Frees the materials and textures that it made, and gives the id under which it created features.
    pub fn release(self, assets: &mut Assets) -> u64 {
        self.state.materials.release(self.state.id, assets);
        self.state.textures.release(assets);
        self.state.id
    }

    /// Takes over what an earlier version of the scene's script made.
    pub fn succeed(&mut self, old: Self, assets: &mut Assets) {
        self.state.materials.adopt(old.state.materials);
        self.state.textures.adopt(old.state.textures, &mut self.state.list.resources, assets);
    }

    /// Looks every name up afresh, and warns again, after files have changed.
    pub fn forget_lookups(&mut self) {
        self.state.shaders = caches::ShaderCache::default();
        self.state.textures.forget_lookups();
        self.state.materials.forget_lookups();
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
