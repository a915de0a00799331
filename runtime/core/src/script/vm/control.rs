//! What Luau's callbacks share: the limits, and how a VM is stopped for good once it is past one.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::{Cell, RefCell},
    ffi::{c_char, c_int, c_void},
    mem::MaybeUninit,
    ptr,
    sync::Arc,
};

use framewright_schema::{Code, Diagnostic, Limits, Location};
use mlua_sys::{self as ffi, lua_State};

use crate::{
    pass::Site,
    script::luau::{Alarm, Interrupt},
    system::clock_tick,
};

/// What `malloc` guarantees, and so what Luau expects.
const ALIGNMENT: usize = 16;

pub(super) struct Control {
    pub limits: Limits,
    pub alarm: Arc<Alarm>,
    /// Whether a watchdog sets `interrupt` now and then. If none does, it stays set.
    pub watched: Cell<bool>,
    /// The [`clock_tick`] at which the alarm was last asked.
    asked_at: Cell<u64>,
    /// Set while the VM is open.
    pub interrupt: Cell<Option<Interrupt>>,
    /// The `Host` of the call that is running.
    pub host: Cell<*mut c_void>,
    /// Each loaded file, under the address of Luau's own copy of its name.
    pub chunks: RefCell<Vec<(*const c_char, Arc<str>)>>,
    /// The modules whose top level is running.
    pub loading: RefCell<Vec<u32>>,
    pub printed: RefCell<String>,
    /// The limit that was passed.
    pub stopped: RefCell<Option<Diagnostic>>,
    /// The last error that the API raised: as the script saw it, and as it is reported if nothing catches it.
    pub raised: RefCell<Option<(String, Diagnostic)>>,
    /// Where the last uncaught error came from.
    pub failed_at: Cell<Option<Site>>,
    /// The numbers of the kept passes that have been collected since the last hook began.
    pub collected: RefCell<Vec<u32>>,
    used_bytes: Cell<usize>,
}

impl Control {
    pub fn new(limits: Limits, alarm: Arc<Alarm>) -> Self {
        Self {
            limits,
            alarm,
            watched: Cell::new(false),
            asked_at: Cell::new(0),
            interrupt: Cell::new(None),
            host: Cell::new(ptr::null_mut()),
            chunks: RefCell::default(),
            loading: RefCell::default(),
            printed: RefCell::default(),
            stopped: RefCell::default(),
            raised: RefCell::default(),
            failed_at: Cell::new(None),
            collected: RefCell::default(),
            used_bytes: Cell::new(0),
        }
    }

    /// # Safety
    /// `state` must belong to an open [`Vm`](super::Vm).
    #[inline]
    pub unsafe fn of<'a>(state: *mut lua_State) -> &'a Self {
        // SAFETY: the VM set this pointer, and frees what it points at only after closing.
        unsafe { &*(*ffi::lua_callbacks(state)).userdata.cast() }
    }

    /// From here on every step of the script raises an error, so no `pcall` gets anywhere.
    pub fn stop(&self, why: Diagnostic) {
        self.stopped.borrow_mut().get_or_insert(why);
        if let Some(interrupt) = self.interrupt.get() {
            // SAFETY: `interrupt` is set only while the VM is open.
            unsafe { interrupt.set(true) };
        }
    }

    /// The innermost line of script on the stack.
    ///
    /// # Safety
    /// `state` must be a thread of this VM.
    #[inline(always)]
    pub unsafe fn site(&self, state: *mut lua_State, first_level: c_int) -> Option<Site> {
        let mut info = MaybeUninit::<ffi::lua_Debug>::uninit();
        let (info, chunks) = (info.as_mut_ptr(), self.chunks.borrow());
        // Asking for the source also formats its name, which a script of one file can do without.
        let (one_file, mut level) = (chunks.len() == 1, first_level);
        // SAFETY: Luau fills in the fields that are asked for, and allocates nothing for a function on the stack.
        unsafe {
            while ffi::lua_getinfo(state, level, if one_file { c"l" } else { c"sl" }.as_ptr(), info) != 0 {
                if let Ok(line) = u32::try_from((*info).currentline).and_then(TryInto::try_into) {
                    let file = chunks.iter().position(|&(name, _)| one_file || name == (*info).source)?;
                    return Some(Site { file: file as u32, line });
                }
                level += 1;
            }
        }
        None
    }

    pub fn locate(&self, site: Option<Site>) -> Option<Location> {
        site.and_then(|site| {
            Some(Location::new(self.chunks.borrow().get(site.file as usize)?.1.clone(), site.line.get(), 0))
        })
    }

    /// Raises `error` in the script as a string, at the calling line unless it has a place of its own.
    ///
    /// # Safety
    /// `state` must be a thread of this VM that is in a protected call.
    #[cold]
    pub unsafe fn raise(&self, state: *mut lua_State, mut error: Diagnostic) -> ! {
        // SAFETY: Luau throws a C++ exception, which unwinds these frames as a panic would.
        unsafe {
            error.location = error.location.or_else(|| self.locate(self.site(state, 0)));
            let text = match &error.location {
                Some(at) => format!("{}:{}: {}", at.file, at.line, error.message),
                None => error.message.clone(),
            };
            if error.code == Code::ScriptLimit {
                self.stop(error.clone());
            }
            ffi::lua_rawcheckstack(state, 1);
            ffi::lua_pushlstring_(state, text.as_ptr().cast(), text.len());
            *self.raised.borrow_mut() = Some((text, error));
            ffi::lua_error(state)
        }
    }
}

pub(super) fn limit(message: String) -> Diagnostic {
    Diagnostic::new(Code::ScriptLimit, message)
}

/// # Safety
/// `state` must be a thread of an open VM.
pub(super) unsafe fn switch(state: *mut lua_State) -> Interrupt {
    // SAFETY: the caller's promise.
    Interrupt { callbacks: unsafe { ffi::lua_callbacks(state) }, function: interrupt }
}

unsafe extern "C-unwind" fn interrupt(state: *mut lua_State, collector_phase: c_int) {
    // The collector cannot survive an error.
    if collector_phase >= 0 {
        return;
    }
    // SAFETY: Luau calls this from a running script, so inside a protected call.
    unsafe {
        let control = Control::of(state);
        let tick = clock_tick();
        if control.asked_at.replace(tick) == tick && control.stopped.borrow().is_none() {
            return;
        }
        let stopped = control.stopped.borrow().clone();
        let overdue = || limit(format!("it ran for more than {:?} in one hook", control.limits.hook_time));
        match stopped.or_else(|| control.alarm.is_overdue().then(overdue)) {
            Some(why) => control.raise(state, why),
            None => switch(state).set(!control.watched.get()),
        }
    }
}

/// Luau's allocator. It goes to the system directly: this memory has a limit of its own.
pub(super) unsafe extern "C" fn allocate(
    control: *mut c_void,
    block: *mut c_void,
    old: usize,
    new: usize,
) -> *mut c_void {
    // SAFETY: the VM passed its `Control`, and Luau passes each block with the size that it was given.
    unsafe {
        let control = &*control.cast::<Control>();
        let old = if block.is_null() { 0 } else { old };
        let used = (control.used_bytes.get() - old).saturating_add(new);
        if new > old && used > control.limits.vm_bytes.min(isize::MAX as usize / 2) {
            control.stop(limit(format!("it needs more than {} MiB of memory", control.limits.vm_bytes >> 20)));
            return ptr::null_mut();
        }
        let layout = |size| Layout::from_size_align_unchecked(size, ALIGNMENT);
        let moved = match (old, new) {
            (0, 0) => ptr::null_mut(),
            (0, _) => System.alloc(layout(new)),
            (_, 0) => {
                System.dealloc(block.cast(), layout(old));
                ptr::null_mut()
            }
            _ => System.realloc(block.cast(), layout(old), new),
        };
        if new == 0 || !moved.is_null() {
            control.used_bytes.set(used);
        }
        moved.cast()
    }
}
