//! Reads Luau values where they lie.
//!
//! Going through the C API costs about as much as building a table does, so the structs below mirror Luau's
//! `lobject.h` and `lstate.h`. Each new VM proves them against a table that it builds through the C API.

use std::{
    ffi::{c_int, c_void},
    marker::PhantomData,
    mem::MaybeUninit,
    ptr, slice,
};

use framewright_schema::{Authored, Shape, Value};
use mlua_sys::{self as ffi, lua_State};

use crate::pass::table::{Datum, Handle, HandleKind, Object};

/// The key that marks our own metatables, which leave a table as good as a plain one.
pub(crate) const ADDS_NO_KEYS: &str = "addsNoKeys";

/// A Luau value as Luau stores it. It is borrowed for a stretch in which the VM neither runs nor allocates.
///
/// Luau writes only the parts that a value's type uses, so a nil has just its tag and a boolean half of its payload.
/// Every reader therefore looks at the type first.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Raw<'a> {
    /// A pointer, a number, a boolean, or a vector's x and y.
    payload: MaybeUninit<u64>,
    /// A light userdata's tag, or a vector's z.
    extra: MaybeUninit<u32>,
    /// The type, in the lowest four bits.
    tag: u32,
    vm: PhantomData<&'a *const ()>,
}

/// A key with its value.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Entry<'a> {
    pub value: Raw<'a>,
    pub key: Raw<'a>,
}

#[repr(C)]
struct RawThread {
    _header: MaybeUninit<[u8; 7]>,
    top: *const Raw<'static>,
    base: *const Raw<'static>,
}

#[repr(C)]
struct RawTable {
    _header: MaybeUninit<[u8; 4]>,
    readonly: u8,
    _safe_env: u8,
    log2_nodes: u8,
    _node_mask: u8,
    array_size: c_int,
    _last_free: c_int,
    metatable: *const RawTable,
    array: *const Raw<'static>,
    nodes: *const Entry<'static>,
}

#[repr(C)]
struct RawString {
    _header: MaybeUninit<[u16; 3]>,
    _next: *const c_void,
    _hash: u32,
    length: u32,
}

#[repr(C)]
struct RawBuffer {
    _header: MaybeUninit<u32>,
    length: u32,
}

#[repr(C)]
struct RawUserdata {
    _header: MaybeUninit<[u8; 3]>,
    tag: u8,
    _length: c_int,
    _metatable: *const RawTable,
}

/// A [`Raw`] value taken apart, for code that does not run for every pass.
#[derive(Clone, Copy)]
pub(crate) enum Val<'a> {
    Nil,
    Bool(bool),
    Number(f64),
    Vector,
    Text(&'a str),
    Bytes(&'a [u8]),
    Table(Table<'a>),
    Handle(Handle),
    Function,
    /// A thread, a userdata or a string that is not UTF-8.
    Other,
}

impl From<f64> for Raw<'_> {
    #[inline(always)]
    fn from(number: f64) -> Self {
        Self { payload: MaybeUninit::new(number.to_bits()), tag: ffi::LUA_TNUMBER as u32, ..Self::NIL }
    }
}

impl<'a> Raw<'a> {
    /// The running function's part of the stack.
    ///
    /// # Safety
    /// The VM must not run, allocate or change its stack during `'a`.
    #[inline(always)]
    pub(crate) unsafe fn stack(state: *mut lua_State) -> &'a [Self] {
        // SAFETY: Luau keeps initialised values from `base` up to `top`.
        unsafe {
            let RawThread { top, base, .. } = *state.cast::<RawThread>();
            slice::from_raw_parts(base, top.offset_from_unsigned(base))
        }
    }

    #[inline(always)]
    fn is(self, kind: c_int) -> bool {
        self.tag & 15 == kind as u32
    }

    /// The start of the payload, if the value is of this kind.
    ///
    /// # Safety
    /// Luau stores at least a `T` there for that kind.
    #[inline(always)]
    unsafe fn payload<T>(self, kind: c_int) -> Option<T> {
        // SAFETY: the caller's promise.
        self.is(kind).then(|| unsafe { self.payload.as_ptr().cast::<T>().read() })
    }

    #[inline(always)]
    pub fn table(self) -> Option<Table<'a>> {
        // SAFETY: the payload points at the table, which is alive for `'a`.
        unsafe { self.payload(ffi::LUA_TTABLE) }.map(Table)
    }

    /// Where a string is. Luau keeps one copy of each, so this stands for its bytes for as long as it lives.
    #[inline(always)]
    pub fn address(self) -> Option<u64> {
        // SAFETY: a string is a pointer.
        unsafe { self.payload::<*const RawString>(ffi::LUA_TSTRING) }.map(|string| string.addr() as u64)
    }

    /// Two words that differ between any two strings, handles, numbers, booleans and nil. The second is below 2⁴⁰.
    #[inline(always)]
    pub fn identity(self) -> Option<[u64; 2]> {
        let kind = u64::from(self.tag & 15) << 32;
        // Most are strings, and without the hint they would go through a table of jumps.
        if let Some(address) = self.address() {
            return Some([address, kind]);
        }
        std::hint::cold_path();
        if let Some(number) = self.number() {
            return Some([number.to_bits(), kind]);
        }
        match self.handle() {
            Some(Handle(handle, index)) => Some([index.into(), kind | handle as u64]),
            None => self.flag().or(self.is_nil().then_some(false)).map(|flag| [flag.into(), kind]),
        }
    }

    fn bytes(self) -> Option<&'a [u8]> {
        // SAFETY: the payload points at the buffer, which is alive for `'a`, and its bytes follow its header.
        unsafe {
            let buffer: *const RawBuffer = self.payload(ffi::LUA_TBUFFER)?;
            Some(slice::from_raw_parts(buffer.add(1).cast(), (*buffer).length as usize))
        }
    }

    /// Where the bytes of a userdata with this tag start.
    #[inline(always)]
    pub fn userdata(self, tag: c_int) -> Option<*const c_void> {
        // SAFETY: the payload points at the userdata, which is alive for `'a`, and its bytes follow its header.
        unsafe {
            let userdata: *const RawUserdata = self.payload(ffi::LUA_TUSERDATA)?;
            (c_int::from((*userdata).tag) == tag).then(|| userdata.add(1).cast())
        }
    }

    /// Fills `bits` if these are just so many numbers, and gives whether they are.
    #[inline(always)]
    pub fn all_floats(values: &[Self], bits: &mut [u32]) -> bool {
        if values.len() != bits.len() {
            return false;
        }
        for (value, word) in values.iter().zip(bits) {
            let Some(number) = value.number() else { return false };
            *word = (number as f32).to_bits();
        }
        true
    }

    pub fn read(self) -> Val<'a> {
        (self.is_nil().then_some(Val::Nil))
            .or_else(|| self.number().map(Val::Number))
            .or_else(|| self.text().map(Val::Text))
            .or_else(|| self.table().map(Val::Table))
            .or_else(|| self.flag().map(Val::Bool))
            .or_else(|| self.handle().map(Val::Handle))
            .or_else(|| self.vector().map(|_| Val::Vector))
            .or_else(|| self.bytes().map(Val::Bytes))
            .unwrap_or(if self.is(ffi::LUA_TFUNCTION) { Val::Function } else { Val::Other })
    }
}

impl<'a> Datum<'a> for Raw<'a> {
    const NIL: Self = Self { payload: MaybeUninit::new(0), extra: MaybeUninit::new(0), tag: 0, vm: PhantomData };

    #[inline(always)]
    fn is_nil(self) -> bool {
        self.is(ffi::LUA_TNIL)
    }

    #[inline(always)]
    fn flag(self) -> Option<bool> {
        // SAFETY: a boolean is an `int`.
        unsafe { self.payload::<c_int>(ffi::LUA_TBOOLEAN) }.map(|flag| flag != 0)
    }

    #[inline(always)]
    fn number(self) -> Option<f64> {
        // SAFETY: a number is a `double`.
        unsafe { self.payload(ffi::LUA_TNUMBER) }
    }

    #[inline(always)]
    fn vector(self) -> Option<[f32; 3]> {
        // SAFETY: a vector fills the payload and `extra`.
        unsafe {
            self.payload(ffi::LUA_TVECTOR).map(|[x, y]: [f32; 2]| [x, y, f32::from_bits(self.extra.assume_init())])
        }
    }

    #[inline(always)]
    fn handle(self) -> Option<Handle> {
        // SAFETY: a light userdata is a pointer, with its tag in `extra`.
        let (index, tag) = unsafe { (self.payload::<usize>(ffi::LUA_TLIGHTUSERDATA)?, self.extra.assume_init()) };
        HandleKind::ALL.get((tag as usize).wrapping_sub(1)).map(|&kind| Handle(kind, index as u32))
    }

    #[inline(always)]
    fn spelling(self) -> Option<&'a [u8]> {
        // SAFETY: the payload points at the string, which is alive for `'a`, and its bytes follow its header.
        unsafe {
            let string: *const RawString = self.payload(ffi::LUA_TSTRING)?;
            Some(slice::from_raw_parts(string.add(1).cast(), (*string).length as usize))
        }
    }

    #[inline(always)]
    fn text(self) -> Option<&'a str> {
        let bytes = self.spelling()?;
        // SAFETY: ASCII is UTF-8.
        if bytes.is_ascii() { Some(unsafe { str::from_utf8_unchecked(bytes) }) } else { str::from_utf8(bytes).ok() }
    }

    #[inline(always)]
    fn object(self) -> Option<&'a Object> {
        None
    }

    #[inline(always)]
    fn items(self) -> Option<impl ExactSizeIterator<Item = Self>> {
        Some(self.table()?.as_list()?.iter().copied())
    }

    #[inline(always)]
    fn entries(self) -> Option<impl Iterator<Item = (Self, Self)>> {
        Some(self.table()?.entries().map(|entry| (entry.key, entry.value)))
    }

    #[inline(always)]
    fn is_map(self) -> bool {
        self.table().is_some_and(|table| table.is_map() && !table.has_metatable())
    }
}

impl Authored for Raw<'_> {
    #[inline(always)]
    fn shape(&self) -> Shape {
        if let Some(number) = self.number() {
            Shape::Number(number)
        } else if let Some(table) = self.table() {
            table.as_list().map_or(Shape::Other, |items| Shape::List(items.len()))
        } else if self.vector().is_some() {
            Shape::List(3)
        } else {
            self.flag().map_or(Shape::Other, Shape::Bool)
        }
    }

    #[inline(always)]
    fn item<R>(&self, index: usize, visit: impl FnOnce(&Self) -> R) -> R {
        visit(&match self.table() {
            Some(table) => table.item(index),
            None => self
                .vector()
                .and_then(|vector| vector.get(index).map(|&number| f64::from(number).into()))
                .unwrap_or(Raw::NIL),
        })
    }

    #[inline(always)]
    fn quick_floats(&self, bits: &mut [u32]) -> bool {
        if let (Some(vector), Ok(bits)) = (self.vector(), <&mut [u32; 3]>::try_from(&mut *bits)) {
            *bits = vector.map(f32::to_bits);
            return true;
        }
        self.table().is_some_and(|table| table.entries().next().is_none() && Self::all_floats(table.array(), bits))
    }

    #[cold]
    fn describe(&self) -> String {
        match (self.read(), self.shape()) {
            (Val::Nil, _) => "nil".into(),
            (Val::Bool(flag), _) => Value::from(flag).describe(),
            (Val::Number(number), _) => Value::from(number).describe(),
            (Val::Text(text), _) => Value::from(format!("{text:.60}")).describe(),
            (Val::Vector, _) => "a vector".into(),
            (Val::Table(table), _) if table.has_metatable() => "a table with a metatable".into(),
            (_, Shape::List(length)) => format!("a list of {length}"),
            (Val::Table(table), _) if table.names().next().is_none() => "a list with a nil in it".into(),
            (Val::Table(table), _) if !table.is_map() => "a table with both items and named keys".into(),
            (Val::Table(_), _) => "a table with named keys".into(),
            (Val::Bytes(_), _) => "a Luau buffer".into(),
            (Val::Handle(Handle(kind, _)), _) => format!("a {}", kind.type_name().to_string_lossy()),
            (Val::Function, _) => "a function".into(),
            (Val::Other, _) => "a thread, a userdata or text that is not UTF-8".into(),
        }
    }
}

/// A table, read raw.
#[derive(Clone, Copy)]
pub(crate) struct Table<'a>(&'a RawTable);

impl<'a> Table<'a> {
    /// The array part, whose items may be nil.
    #[inline(always)]
    pub fn array(self) -> &'a [Raw<'a>] {
        match self.0.array_size {
            0 => &[],
            // SAFETY: Luau keeps this many initialised values there.
            size => unsafe { slice::from_raw_parts(self.0.array, size as usize) },
        }
    }

    /// The slots that are not in the array part. Those whose value is nil are empty, whatever their key.
    #[inline(always)]
    pub fn nodes(self) -> &'a [Entry<'a>] {
        // SAFETY: a table always has a power of two of initialised nodes; an empty one shares a single dummy.
        unsafe { slice::from_raw_parts(self.0.nodes, 1 << self.0.log2_nodes) }
    }

    /// The entries that are not in the array part.
    #[inline(always)]
    pub fn entries(self) -> impl Iterator<Item = &'a Entry<'a>> {
        self.nodes().iter().filter(|node| !node.value.is_nil())
    }

    /// Whether it has a metatable of the script's, and so may have keys that a raw read misses.
    #[inline(always)]
    pub fn has_metatable(self) -> bool {
        // SAFETY: a metatable lives as long as its table.
        unsafe { self.0.metatable.as_ref() }.is_some_and(|metatable| Table(metatable).get(ADDS_NO_KEYS).is_nil())
    }

    pub fn is_frozen(self) -> bool {
        self.0.readonly & 1 != 0
    }

    /// The items, if the keys are 1 to n and no others. Luau then keeps them all in the array part.
    #[inline(always)]
    pub fn as_list(self) -> Option<&'a [Raw<'a>]> {
        let array = self.array();
        let (items, rest) = array.split_at(array.iter().position(|item| item.is_nil()).unwrap_or(array.len()));
        (rest.iter().all(|item| item.is_nil()) && self.entries().next().is_none()).then_some(items)
    }

    /// Whether [`Table::entries`] is all of it.
    #[inline(always)]
    pub fn is_map(self) -> bool {
        self.array().iter().all(|item| item.is_nil())
    }

    /// The value of a named key.
    pub fn get(self, name: &str) -> Raw<'a> {
        self.entries().find(|entry| entry.key.spelling() == Some(name.as_bytes())).map_or(Raw::NIL, |entry| entry.value)
    }

    /// The keys that are text.
    pub fn names(self) -> impl Iterator<Item = &'a str> {
        self.entries().filter_map(|entry| entry.key.text())
    }

    /// A list's item, counted from 0.
    #[inline(always)]
    pub fn item(self, index: usize) -> Raw<'a> {
        self.array().get(index).copied().unwrap_or(Raw::NIL)
    }
}

/// Whether the structs above match the Luau that is linked in.
///
/// # Safety
/// `state` must be in a protected call.
pub(crate) unsafe fn layout_matches(state: *mut lua_State) -> bool {
    // SAFETY: the table stays on the stack while it is read, and no pointer is followed until the numbers around it
    // are found where they are expected.
    unsafe {
        ffi::lua_createtable(state, 3, 2);
        ffi::lua_pushvector(state, 1.0, 2.0, 3.0);
        ffi::lua_rawseti_(state, -2, 1);
        ffi::lua_newbuffer(state, 5);
        ffi::lua_rawseti_(state, -2, 2);
        let userdata = ffi::lua_newuserdatatagged(state, 4, 9);
        ffi::lua_rawseti_(state, -2, 3);
        ffi::lua_pushlightuserdatatagged(state, ptr::without_provenance_mut(7), HandleKind::Texture as c_int);
        ffi::lua_rawsetfield(state, -2, c"handle".as_ptr());
        let RawThread { top, base, .. } = *state.cast::<RawThread>();
        let matches = top.addr().wrapping_sub(base.addr()) == ffi::lua_gettop(state) as usize * size_of::<Raw<'_>>()
            && Raw::stack(state).last().and_then(|top| top.table()).is_some_and(|table| {
                ptr::from_ref(table.0).cast() == ffi::lua_topointer(state, -1)
                    && (table.0.array_size, table.0.log2_nodes, table.0.metatable) == (3, 1, ptr::null())
                    && (table.item(0).vector(), table.item(1).bytes()) == (Some([1.0, 2.0, 3.0]), Some(&[0; 5]))
                    && table.item(2).userdata(9) == Some(userdata.cast_const())
                    && table.get("handle").handle() == Some(Handle(HandleKind::Texture, 7))
            });
        ffi::lua_pop(state, 1);
        matches
    }
}
