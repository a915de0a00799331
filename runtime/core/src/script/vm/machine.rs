//! A VM from its start to its end, and calls from Rust into it.

use std::{
    ffi::{CStr, c_int},
    ptr::{self, NonNull},
    sync::Arc,
    time::Duration,
};

use framewright_schema::{Code, Diagnostic, Limits, Location};
use mlua_sys::{self as ffi, lua_State};

use super::{
    Library, Reply,
    control::{Control, allocate, limit, switch},
    kept,
    native::{MODULES, PINNED, add_functions},
    sandbox::open_libraries,
};
use crate::{
    pass::table::Datum,
    script::{
        host::Host,
        luau::{Alarm, Chunk, Raw, Val, Watchdog, in_luau, layout_matches},
    },
};

/// The registry's name for the table that hooks are given.
const CONTEXT: &CStr = c"context";
/// What stays at the bottom of the main thread's stack.
const ERROR_HANDLER: c_int = 1;
const RUNNER: c_int = 2;
const MAIN_MODULE: c_int = 3;

type Work<'a> = &'a mut dyn FnMut(*mut lua_State);

/// All that a script can call.
pub(crate) struct Api {
    /// A table of read-only globals.
    pub globals: Reply,
    /// The functions of the table that hooks are given.
    pub context: Library,
    /// The methods of a kept pass.
    pub kept: Library,
}

pub(crate) struct Vm {
    state: NonNull<lua_State>,
    /// Owned. Luau's callbacks point at it too, so it is not a `Box`.
    control: NonNull<Control>,
    /// What the last call was charged.
    pub time: Duration,
}

// SAFETY: a VM is tied to no thread, and only `&mut self` reaches it.
unsafe impl Send for Vm {}

impl Drop for Vm {
    fn drop(&mut self) {
        self.control().alarm.stop();
        self.control().interrupt.set(None);
        // SAFETY: both are owned, and the VM frees its memory through `control`, which therefore goes second.
        unsafe {
            ffi::lua_close(self.state.as_ptr());
            drop(Box::from_raw(self.control.as_ptr()));
        }
    }
}

impl Vm {
    pub fn new(limits: &Limits, alarm: Arc<Alarm>, api: &Api) -> Result<Self, Diagnostic> {
        let control = NonNull::from(Box::leak(Box::new(Control::new(limits.clone(), alarm))));
        let no_memory = || limit("there is not enough memory to start Luau".into());
        // SAFETY: `control` outlives the state, and the rest is plain use of the C API inside protected calls.
        unsafe {
            let Some(state) = NonNull::new(ffi::lua_newstate(allocate, control.as_ptr().cast())) else {
                drop(Box::from_raw(control.as_ptr()));
                return Err(no_memory());
            };
            let (mut vm, state) = (Self { state, control, time: Duration::ZERO }, state.as_ptr());
            (*ffi::lua_callbacks(state)).userdata = control.as_ptr().cast();
            vm.control().interrupt.set(Some(switch(state)));
            if ffi::lua_cpcall(state, make_helpers, ptr::null_mut()) != ffi::LUA_OK {
                return Err(no_memory());
            }
            ffi::lua_rawgetfield(state, ffi::LUA_REGISTRYINDEX, c"handler".as_ptr());
            ffi::lua_rawgetfield(state, ffi::LUA_REGISTRYINDEX, c"runner".as_ptr());
            ffi::lua_pushnil(state);
            vm.protected(None, &mut |state| {
                if !layout_matches(state) {
                    let message = "this version of Luau lays out its tables differently; build with `--locked`";
                    Control::of(state).raise(state, Diagnostic::new(Code::ScriptError, message));
                }
                if ffi::luau_codegen_supported() != 0 {
                    ffi::luau_codegen_create(state);
                }
                open_libraries(state);
                api.globals.push(state, true);
                ffi::lua_pushnil(state);
                while ffi::lua_next(state, -2) != 0 {
                    ffi::lua_pushvalue(state, -2);
                    ffi::lua_insert(state, -2);
                    ffi::lua_rawset(state, ffi::LUA_GLOBALSINDEX);
                }
                ffi::luaL_sandbox(state, 1);
                for name in [MODULES, PINNED] {
                    ffi::lua_createtable(state, 0, 0);
                    ffi::lua_rawsetfield(state, ffi::LUA_REGISTRYINDEX, name.as_ptr());
                }
                ffi::lua_createtable(state, 0, 8);
                add_functions(state, api.kept);
                kept::register(state);
                ffi::lua_createtable(state, 0, 16);
                add_functions(state, api.context);
                ffi::lua_rawsetfield(state, ffi::LUA_REGISTRYINDEX, CONTEXT.as_ptr());
            })?;
            Ok(vm)
        }
    }

    fn control(&self) -> &Control {
        // SAFETY: it lives until `drop`, and is only ever shared.
        unsafe { self.control.as_ref() }
    }

    /// Runs the main file and keeps what it returns. From here on the VM is timed.
    pub fn run_main(&mut self, host: &mut Host<'_, '_>, main: Arc<Chunk>, by: &Watchdog) -> Result<(), Diagnostic> {
        let (module, control) = (Reply::Module(main), self.control());
        control.watched.set(by.watch(&control.alarm));
        // SAFETY: the VM is open.
        control.interrupt.get().inspect(|interrupt| unsafe { interrupt.set(!control.watched.get()) });
        // SAFETY: the work runs in a protected call.
        self.protected(Some(host), &mut |state| unsafe {
            module.push(state, false);
            ffi::lua_replace(state, 2);
        })
    }

    /// What the main file returned.
    pub fn main(&mut self) -> Raw<'_> {
        // SAFETY: the slot is always there, and the borrow keeps the VM still.
        unsafe { Raw::stack(self.state.as_ptr())[MAIN_MODULE as usize - 1] }
    }

    /// Sets `fields` in the context table and passes it to a function of the main file, if that has one called `hook`.
    pub fn call<'a>(
        &mut self,
        host: &mut Host<'_, '_>,
        hook: &CStr,
        mut fields: impl Iterator<Item = (&'a CStr, Reply)>,
    ) -> Result<(), Diagnostic> {
        // SAFETY: the work runs in a protected call, with the main module as its second argument.
        self.protected(Some(host), &mut |state| unsafe {
            ffi::lua_rawgetfield(state, ffi::LUA_REGISTRYINDEX, PINNED.as_ptr());
            ffi::lua_cleartable(state, -1);
            ffi::lua_pop(state, 1);
            let has_hook = ffi::lua_getfield(state, 2, hook.as_ptr()) != ffi::LUA_TNIL;
            ffi::lua_rawgetfield(state, ffi::LUA_REGISTRYINDEX, CONTEXT.as_ptr());
            ffi::lua_setreadonly(state, -1, 0);
            for (name, field) in &mut fields {
                field.push(state, true);
                ffi::lua_rawsetfield(state, -2, name.as_ptr());
            }
            ffi::lua_setreadonly(state, -1, 1);
            if has_hook {
                ffi::lua_call(state, 1, 0);
            }
        })
    }

    /// Passes on the number of each kept pass that has been collected since the last call.
    pub fn flush_collected(&mut self, forget: impl FnMut(u32)) {
        self.control().collected.borrow_mut().drain(..).for_each(forget);
    }

    /// Passes on each line printed since the last call.
    pub fn flush_prints(&mut self, print: &mut dyn FnMut(&str)) {
        let mut printed = self.control().printed.borrow_mut();
        printed.split_terminator('\n').for_each(print);
        printed.clear();
    }

    /// Runs `work` under the limits. Its second stack slot holds the main module, and is stored back afterwards.
    fn protected(&mut self, host: Option<&mut Host<'_, '_>>, mut work: Work<'_>) -> Result<(), Diagnostic> {
        let (state, control) = (self.state.as_ptr(), self.control());
        control.host.set(host.map_or(ptr::null_mut(), |host| ptr::from_mut(host).cast()));
        control.failed_at.set(None);
        control.interrupt.get().inspect(|&interrupt| control.alarm.start(control.limits.hook_time, interrupt));
        // SAFETY: pushing these allocates nothing, and `run` reads the pointer back as a `Work` that is still alive.
        let status = in_luau(|| unsafe {
            ffi::lua_pushvalue(state, RUNNER);
            ffi::lua_pushlightuserdata(state, (&raw mut work).cast());
            ffi::lua_pushvalue(state, MAIN_MODULE);
            ffi::lua_pcall(state, 2, 1, ERROR_HANDLER)
        });
        let time = control.alarm.stop();
        let stopped = control.stopped.borrow().clone();
        // SAFETY: the call left one value, its result or its error, which is read before it is popped.
        let failure = unsafe {
            let failure = stopped.or_else(|| {
                (status != ffi::LUA_OK).then(|| explain(control, Raw::stack(state)[MAIN_MODULE as usize].read()))
            });
            if failure.is_none() {
                ffi::lua_replace(state, MAIN_MODULE);
            }
            ffi::lua_settop(state, MAIN_MODULE);
            failure
        };
        let failure = failure.map(|mut error| {
            error.location = error.location.or_else(|| control.locate(control.failed_at.get()));
            error
        });
        self.time = time;
        failure.map_or(Ok(()), Err)
    }
}

/// The diagnostic for an error that nothing caught.
fn explain(control: &Control, error: Val<'_>) -> Diagnostic {
    let text = match error {
        Val::Text(text) => text,
        Val::Number(number) => &number.to_string(),
        Val::Table(table) if let Some(message) = table.get("message").text() => message,
        _ => "the script raised an error that is not text",
    };
    if let Some((_, raised)) = control.raised.take().filter(|(seen, _)| text.ends_with(seen.as_str())) {
        return raised;
    }
    let placed = control.chunks.borrow().iter().find_map(|(_, file)| {
        let (line, message) = text.strip_prefix(&**file)?.strip_prefix(':')?.split_once(": ")?;
        Some((Location::new(file.clone(), line.parse().ok()?, 0), message))
    });
    let (location, message) = placed.map_or((None, text), |(location, message)| (Some(location), message));
    match message.ends_with("stack overflow") {
        true => limit("its calls nest too deeply; look for a recursion with no end".into()).at(location),
        false => Diagnostic::new(Code::ScriptError, format!("{message:.4096}")).at(location),
    }
}

unsafe extern "C-unwind" fn make_helpers(state: *mut lua_State) -> c_int {
    // SAFETY: this runs in a protected call.
    unsafe {
        ffi::lua_pushcfunction(state, note_failure);
        ffi::lua_rawsetfield(state, ffi::LUA_REGISTRYINDEX, c"handler".as_ptr());
        ffi::lua_pushcfunction(state, run);
        ffi::lua_rawsetfield(state, ffi::LUA_REGISTRYINDEX, c"runner".as_ptr());
    }
    0
}

unsafe extern "C-unwind" fn run(state: *mut lua_State) -> c_int {
    // SAFETY: only `Vm::protected` calls this, with a pointer to its `Work`.
    unsafe {
        (*ffi::lua_tolightuserdata(state, 1).cast::<Work<'_>>())(state);
        ffi::lua_settop(state, 2);
    }
    1
}

/// Runs while the failed stack still stands, to note its line.
unsafe extern "C-unwind" fn note_failure(state: *mut lua_State) -> c_int {
    // SAFETY: Luau calls this on a thread of an open VM.
    unsafe {
        let control = Control::of(state);
        control.failed_at.set(control.site(state, 1));
    }
    1
}
