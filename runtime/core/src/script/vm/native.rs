//! Calls from Luau into Rust. A native function only reads its arguments; what it replies is built afterwards.

use std::{
    ffi::{CString, c_int},
    ptr,
    sync::Arc,
};

use framewright_schema::{Code, Diagnostic, Location, Value};
use mlua_sys::{self as ffi, lua_State};

use super::{control::Control, kept};
use crate::{
    assets::require,
    pass::{
        Site,
        table::{Datum, Handle, HandleKind},
    },
    script::{
        host::Host,
        luau::{ADDS_NO_KEYS, Chunk, Field, Raw},
    },
};

/// The registry's table of what each module returned, by its index.
pub(super) const MODULES: &std::ffi::CStr = c"modules";

/// The registry's set of the strings that [`Reply::Pin`] keeps alive until the next hook.
pub(super) const PINNED: &std::ffi::CStr = c"pinned";

pub(crate) type Answer = Result<Reply, Diagnostic>;
pub(crate) type Library = &'static [(&'static str, Native)];

/// A function as Luau calls it.
#[derive(Clone, Copy)]
pub(crate) struct Native(ffi::lua_CFunction);

impl Native {
    /// Each function gets a [`dispatch`] of its own, so that a call looks nothing up.
    pub const fn new<F: Fn(&mut Host<'_, '_>, &Call<'_>) -> Answer + Copy>(_: F) -> Self {
        const { assert!(size_of::<F>() == 0, "a native function cannot capture anything") };
        Self(dispatch::<F>)
    }
}

/// Makes a [`Library`] of names and functions.
macro_rules! functions {
    ($(($name:literal, $function:expr)),+ $(,)?) => {
        const { &[$(($name, $crate::script::vm::Native::new($function))),+] }
    };
}
pub(crate) use functions;

/// A value for Luau.
pub(crate) enum Reply {
    /// No value at all, which is quicker than nil.
    Nothing,
    Value(Value),
    Handle(Handle),
    /// A kept pass, by its number, that takes this many bytes.
    Kept(u32, usize),
    Bytes(Vec<u8>),
    /// A table with these fields and these functions.
    Table(Vec<(String, Reply)>, Library),
    /// The same, with every table in it read-only.
    Frozen(Box<Reply>),
    Pair(Box<[Reply; 2]>),
    /// What the file returns. It runs on first use.
    Module(Arc<Chunk>),
    /// Nothing. Each string in the first argument, a table that does not hold itself, keeps its address during this hook.
    Pin,
}

impl Reply {
    pub const NIL: Self = Self::Value(Value::Nil);

    pub fn table<'a>(fields: impl IntoIterator<Item = (&'a str, Reply)>, functions: Library) -> Self {
        Self::Table(fields.into_iter().map(|(name, field)| (name.to_owned(), field)).collect(), functions)
    }

    pub fn frozen(self) -> Self {
        Self::Frozen(Box::new(self))
    }

    pub fn of(value: impl Into<Value>) -> Self {
        Self::Value(value.into())
    }

    /// Pushes it, and says how many values that made.
    ///
    /// # Safety
    /// `state` must be in a protected call, with no [`Raw`] or [`Host`] borrowed.
    #[inline(never)]
    pub(super) unsafe fn push(&self, state: *mut lua_State, frozen: bool) -> c_int {
        // SAFETY: there is room for a table, a key and a value, and each arm leaves only its result.
        unsafe {
            ffi::lua_rawcheckstack(state, 3);
            match self {
                Self::Nothing => return 0,
                Self::Value(value) => push_value(state, value, frozen),
                Self::Handle(handle) => push_handle(state, *handle),
                Self::Kept(number, bytes) => kept::push(state, *number, *bytes),
                Self::Bytes(bytes) => {
                    ptr::copy_nonoverlapping(
                        bytes.as_ptr(),
                        ffi::lua_newbuffer(state, bytes.len()).cast(),
                        bytes.len(),
                    );
                }
                Self::Table(fields, functions) => {
                    push_map(state, fields, |field| _ = field.push(state, frozen));
                    add_functions(state, functions);
                    ffi::lua_setreadonly(state, -1, frozen.into());
                }
                Self::Frozen(inner) => return inner.push(state, true),
                Self::Pair(pair) => return pair.iter().map(|each| each.push(state, frozen)).sum(),
                Self::Module(chunk) => push_module(state, chunk),
                Self::Pin => {
                    ffi::lua_rawgetfield(state, ffi::LUA_REGISTRYINDEX, PINNED.as_ptr());
                    ffi::lua_pushvalue(state, 1);
                    pin_strings(state, ffi::lua_gettop(state) - 1);
                    ffi::lua_pop(state, 2);
                    return 0;
                }
            }
        }
        1
    }
}

/// Adds each string in the value on top of the stack to the set at `pinned`.
unsafe fn pin_strings(state: *mut lua_State, pinned: c_int) {
    // SAFETY: there is room for a key and a value, and each arm leaves the stack as it was.
    unsafe {
        ffi::lua_rawcheckstack(state, 2);
        match ffi::lua_type(state, -1) {
            ffi::LUA_TSTRING => {
                ffi::lua_pushvalue(state, -1);
                ffi::lua_pushboolean(state, 1);
                ffi::lua_rawset(state, pinned);
            }
            ffi::LUA_TTABLE => {
                ffi::lua_pushnil(state);
                while ffi::lua_next(state, -2) != 0 {
                    pin_strings(state, pinned);
                    ffi::lua_pop(state, 1);
                    pin_strings(state, pinned);
                }
            }
            _ => {}
        }
    }
}

/// Adds each function to the table on top of the stack. One called `__index` goes to a new metatable, and must give nil.
pub(super) unsafe fn add_functions(state: *mut lua_State, functions: Library) {
    for &(name, Native(function)) in functions {
        // SAFETY: there is room for a metatable, a key and a value.
        unsafe {
            ffi::lua_rawcheckstack(state, 4);
            if name == "__index" {
                push_map(state, &[(ADDS_NO_KEYS.to_owned(), Value::Bool(true))], |flag| push_value(state, flag, true));
            }
            push_text(state, name);
            ffi::lua_pushcfunction(state, function);
            ffi::lua_rawset(state, -3);
            if name == "__index" {
                ffi::lua_setreadonly(state, -1, 1);
                ffi::lua_setmetatable(state, -2);
            }
        }
    }
}

unsafe fn push_text(state: *mut lua_State, text: &str) {
    // SAFETY: Luau copies the bytes.
    unsafe { ffi::lua_pushlstring_(state, text.as_ptr().cast(), text.len()) }
}

unsafe fn push_handle(state: *mut lua_State, Handle(kind, index): Handle) {
    // SAFETY: Luau never follows a light userdata.
    unsafe { ffi::lua_pushlightuserdatatagged(state, ptr::without_provenance_mut(index as usize), kind as c_int) }
}

unsafe fn push_map<T>(state: *mut lua_State, fields: &[(String, T)], push: impl Fn(&T)) {
    // SAFETY: `push` pushes one value, which is then moved into the table with its key.
    unsafe {
        ffi::lua_createtable(state, 0, fields.len() as c_int);
        for (name, field) in fields {
            push_text(state, name);
            push(field);
            ffi::lua_rawset(state, -3);
        }
    }
}

unsafe fn push_value(state: *mut lua_State, value: &Value, frozen: bool) {
    // SAFETY: as `Reply::push`.
    unsafe {
        ffi::lua_rawcheckstack(state, 3);
        match value {
            Value::Nil => ffi::lua_pushnil(state),
            Value::Bool(flag) => ffi::lua_pushboolean(state, (*flag).into()),
            Value::Number(number) => ffi::lua_pushnumber(state, *number),
            Value::String(text) => push_text(state, text),
            Value::Texture(id) => push_handle(state, Handle(HandleKind::Texture, id.0)),
            Value::List(items) => {
                ffi::lua_createtable(state, items.len() as c_int, 0);
                for (item, key) in items.iter().zip(1..) {
                    push_value(state, item, frozen);
                    ffi::lua_rawseti_(state, -2, key);
                }
                ffi::lua_setreadonly(state, -1, frozen.into());
            }
            Value::Map(fields) => {
                push_map(state, fields, |field| push_value(state, field, frozen));
                ffi::lua_setreadonly(state, -1, frozen.into());
            }
        }
    }
}

/// Marks a module as running until it returns or fails.
struct Loading<'a>(&'a Control);

impl Drop for Loading<'_> {
    fn drop(&mut self) {
        self.0.loading.borrow_mut().pop();
    }
}

unsafe fn push_module(state: *mut lua_State, chunk: &Chunk) {
    let key = chunk.index as c_int + 1;
    let error = |message: String| Diagnostic::new(Code::ScriptError, message);
    // SAFETY: as `Reply::push`. No borrow of `control` is held across a call into Luau.
    unsafe {
        let control = Control::of(state);
        ffi::lua_rawcheckstack(state, 6);
        ffi::lua_rawgetfield(state, ffi::LUA_REGISTRYINDEX, MODULES.as_ptr());
        if ffi::lua_rawgeti_(state, -1, key) == ffi::LUA_TNIL {
            ffi::lua_pop(state, 1);
            let start = control.loading.borrow().iter().position(|&index| index == chunk.index);
            if let Some(start) = start {
                let name = |&index: &u32| control.chunks.borrow()[index as usize].1.to_string();
                let names: Vec<_> = control.loading.borrow()[start..].iter().chain([&chunk.index]).map(name).collect();
                control.raise(state, error(format!("these modules require each other: {}", names.join(" → "))));
            }
            load(state, control, chunk);
            control.loading.borrow_mut().push(chunk.index);
            let _loading = Loading(control);
            ffi::lua_call(state, 0, 1);
            if ffi::lua_isnil(state, -1) != 0 {
                let message = "this file returns nothing; end it with `return` and a table or another value".into();
                control.raise(state, error(message).at(Location::file(chunk.name.clone())));
            }
            ffi::lua_pushvalue(state, -1);
            ffi::lua_rawseti_(state, -3, key);
        }
        ffi::lua_remove(state, -2);
    }
}

/// Pushes the chunk as a function, with globals of its own that fall back on the shared, read-only ones.
unsafe fn load(state: *mut lua_State, control: &Control, chunk: &Chunk) {
    let name = CString::new(format!("={}", chunk.name)).unwrap_or_default();
    // SAFETY: the bytecode came from Luau's compiler. Strings are interned, so the name that is pinned here is the very
    // one that the chunk's functions point at.
    unsafe {
        if control.chunks.borrow().len() == chunk.index as usize {
            ffi::lua_pushstring_(state, name.as_ptr());
            ffi::lua_ref(state, -1);
            let pinned = ffi::lua_tostring(state, -1);
            control.chunks.borrow_mut().push((pinned, chunk.name.clone()));
            ffi::lua_pop(state, 1);
        }
        ffi::lua_createtable(state, 0, 0);
        ffi::lua_createtable(state, 0, 1);
        ffi::lua_pushvalue(state, ffi::LUA_GLOBALSINDEX);
        ffi::lua_rawsetfield(state, -2, c"__index".as_ptr());
        ffi::lua_setreadonly(state, -1, 1);
        ffi::lua_setmetatable(state, -2);
        ffi::lua_setsafeenv(state, -1, 1);
        if ffi::luau_load(state, name.as_ptr(), chunk.bytecode.as_ptr().cast(), chunk.bytecode.len(), -1) != 0 {
            ffi::lua_error(state);
        }
        ffi::lua_remove(state, -2);
        ffi::luau_codegen_compile(state, -1);
    }
}

/// The arguments of a call into a native function.
pub(crate) struct Call<'a> {
    state: *mut lua_State,
    control: &'a Control,
}

impl<'a> Call<'a> {
    /// An argument, counted from 0.
    #[inline]
    pub fn arg(&self, index: usize) -> Raw<'a> {
        self.args().get(index).copied().unwrap_or(Raw::NIL)
    }

    #[inline]
    pub fn args(&self) -> &'a [Raw<'a>] {
        // SAFETY: a native function cannot reach the VM, so nothing changes while it runs.
        unsafe { Raw::stack(self.state) }
    }

    /// The number of the first argument, if that is a kept pass.
    #[inline(always)]
    pub fn kept(&self) -> Option<u32> {
        kept::number(self.arg(0))
    }

    #[inline(always)]
    pub fn field(&self, index: usize, name: &'a str) -> Field<'a> {
        Field { name, raw: self.arg(index) }
    }

    /// Fails if a number follows the first `count` arguments, as it does after `0,5` for `0.5`.
    pub fn ends_after(&self, count: usize) -> Result<(), Diagnostic> {
        require!(self.arg(count).number().is_none(), "this call has a number too many; a decimal takes a point: `0.5`");
        Ok(())
    }

    /// The only argument of `function`.
    #[inline(always)]
    pub fn only(&self, function: &'a str) -> Result<Field<'a>, Diagnostic> {
        require!(self.arg(1).is_nil(), "`{function}` takes one table; call it with `.`, not `:`");
        Ok(self.field(0, function))
    }

    /// The calling line.
    #[inline(always)]
    pub fn site(&self) -> Option<Site> {
        // SAFETY: the thread is in the middle of this call.
        unsafe { self.control.site(self.state, 1) }
    }

    pub fn location(&self) -> Option<Location> {
        self.control.locate(self.site())
    }
}

unsafe extern "C-unwind" fn dispatch<F: Fn(&mut Host<'_, '_>, &Call<'_>) -> Answer + Copy>(
    state: *mut lua_State,
) -> c_int {
    // SAFETY: scripts run only inside `Vm::protected`, which lends its `Host`. The borrow ends before anything that
    // can run Luau, and so reach another native function. `F` has no bytes, and `Native::new` was given one to copy.
    unsafe {
        let control = Control::of(state);
        let function: F = std::mem::zeroed();
        match function(&mut *control.host.get().cast(), &Call { state, control }) {
            Ok(reply @ Reply::Nothing) => {
                // It owns nothing, and `ctx.enqueue` would notice the call that finds that out.
                std::mem::forget(reply);
                0
            }
            Ok(reply @ Reply::Value(Value::Bool(flag))) => {
                std::mem::forget(reply);
                ffi::lua_pushboolean(state, flag.into());
                1
            }
            Ok(reply) => reply.push(state, false),
            Err(error) => control.raise(state, error),
        }
    }
}
