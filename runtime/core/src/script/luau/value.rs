//! Reads Luau values where they lie.
//!
//! Going through the C API costs about as much as building a table does, so the structs below mirror Luau's
//! `lobject.h`. Each new VM proves them against a table that it builds through the C API.

use std::{
    ffi::{c_int, c_void},
    slice,
};

use mlua::ffi::{self, lua_State};

#[repr(C)]
#[derive(Clone, Copy)]
union RawPayload {
    pointer: *const c_void,
    number: f64,
    flag: c_int,
    vector: [f32; 2],
}

#[repr(C)]
struct RawValue {
    payload: RawPayload,
    /// A light userdata's tag, or a vector's z.
    extra: u32,
    /// The type. A key has it in its lowest four bits.
    tag: u32,
}

#[repr(C)]
struct RawNode {
    value: RawValue,
    key: RawValue,
}

#[repr(C)]
struct RawTable {
    _header: [u8; 6],
    log2_nodes: u8,
    _node_mask: u8,
    array_size: c_int,
    _last_free: c_int,
    metatable: *const c_void,
    array: *const RawValue,
    nodes: *const RawNode,
}

#[repr(C)]
struct RawString {
    _header: [u16; 3],
    _next: *const c_void,
    _hash: u32,
    length: u32,
}

#[repr(C)]
struct RawBuffer {
    _header: u32,
    length: u32,
}

/// What a handle names. Its value is the light userdata's tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HandleKind {
    Target = 1,
    Buffer,
    Texture,
    Feature,
    Schema,
}

impl HandleKind {
    pub(super) const ALL: [Self; 5] = [Self::Target, Self::Buffer, Self::Texture, Self::Feature, Self::Schema];

    /// What `typeof` says.
    pub fn type_name(self) -> &'static std::ffi::CStr {
        match self {
            Self::Target => c"Target",
            Self::Buffer => c"Buffer",
            Self::Texture => c"Texture",
            Self::Feature => c"FeatureHandle",
            Self::Schema => c"ShaderSchema",
        }
    }
}

/// An opaque value that scripts can keep and compare, but not forge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Handle(pub HandleKind, pub u32);

/// A Luau value. It is borrowed for a stretch in which the VM neither runs nor allocates.
#[derive(Clone, Copy)]
pub(crate) enum Val<'a> {
    Nil,
    Bool(bool),
    Number(f64),
    Vector([f32; 3]),
    Text(&'a str),
    Bytes(&'a [u8]),
    Table(Table<'a>),
    Handle(Handle),
    Function,
    /// A thread, a userdata or a string that is not UTF-8.
    Other,
}

impl<'a> Val<'a> {
    #[inline]
    fn text(bytes: &'a [u8]) -> Self {
        if bytes.is_ascii() {
            // SAFETY: ASCII is UTF-8.
            return Self::Text(unsafe { str::from_utf8_unchecked(bytes) });
        }
        str::from_utf8(bytes).map_or(Self::Other, Self::Text)
    }

    fn handle(pointer: *const c_void, tag: u32) -> Self {
        let kind = HandleKind::ALL.get((tag as usize).wrapping_sub(1));
        kind.map_or(Self::Other, |&kind| Self::Handle(Handle(kind, pointer.addr() as u32)))
    }

    /// The value at a stack index.
    ///
    /// # Safety
    /// The VM must not run, allocate or drop this stack slot during `'a`.
    #[inline]
    pub(super) unsafe fn at(state: *mut lua_State, index: c_int) -> Self {
        let mut length = 0;
        // SAFETY: each accessor is used on its own type only, so none converts or allocates.
        unsafe {
            match ffi::lua_type(state, index) {
                ffi::LUA_TTABLE => Self::Table(Table(&*ffi::lua_topointer(state, index).cast())),
                ffi::LUA_TNONE | ffi::LUA_TNIL => Self::Nil,
                ffi::LUA_TBOOLEAN => Self::Bool(ffi::lua_toboolean(state, index) != 0),
                ffi::LUA_TNUMBER => Self::Number(ffi::lua_tonumber(state, index)),
                ffi::LUA_TVECTOR => Self::Vector(*ffi::lua_tovector(state, index).cast()),
                ffi::LUA_TSTRING => {
                    let start = ffi::lua_tolstring(state, index, &raw mut length);
                    Self::text(slice::from_raw_parts(start.cast(), length))
                }
                ffi::LUA_TBUFFER => {
                    let start = ffi::lua_tobuffer(state, index, &raw mut length);
                    Self::Bytes(slice::from_raw_parts(start.cast(), length))
                }
                ffi::LUA_TLIGHTUSERDATA => {
                    Self::handle(ffi::lua_tolightuserdata(state, index), ffi::lua_lightuserdatatag(state, index) as u32)
                }
                ffi::LUA_TFUNCTION => Self::Function,
                _ => Self::Other,
            }
        }
    }
}

impl RawValue {
    #[inline]
    fn is_nil(&self) -> bool {
        self.tag == ffi::LUA_TNIL as u32
    }

    #[inline(always)]
    fn read(&self) -> Val<'_> {
        // SAFETY: the tag says which member is set, and a table keeps what it holds alive. The bytes of a string or a
        // buffer follow its header.
        unsafe {
            match (self.tag & 15) as c_int {
                ffi::LUA_TNUMBER => Val::Number(self.payload.number),
                ffi::LUA_TSTRING => {
                    let string = self.payload.pointer.cast::<RawString>();
                    Val::text(slice::from_raw_parts(string.add(1).cast(), (*string).length as usize))
                }
                ffi::LUA_TTABLE => Val::Table(Table(&*self.payload.pointer.cast())),
                ffi::LUA_TNIL => Val::Nil,
                ffi::LUA_TBOOLEAN => Val::Bool(self.payload.flag != 0),
                ffi::LUA_TLIGHTUSERDATA => Val::handle(self.payload.pointer, self.extra),
                ffi::LUA_TVECTOR => {
                    Val::Vector([self.payload.vector[0], self.payload.vector[1], f32::from_bits(self.extra)])
                }
                ffi::LUA_TBUFFER => {
                    let buffer = self.payload.pointer.cast::<RawBuffer>();
                    Val::Bytes(slice::from_raw_parts(buffer.add(1).cast(), (*buffer).length as usize))
                }
                ffi::LUA_TFUNCTION => Val::Function,
                _ => Val::Other,
            }
        }
    }
}

/// A table, read raw.
#[derive(Clone, Copy)]
pub(crate) struct Table<'a>(&'a RawTable);

/// The items of a table that has the keys 1 to n and no others.
#[derive(Clone, Copy)]
pub(crate) struct List<'a>(&'a [RawValue]);

impl<'a> Table<'a> {
    #[inline]
    fn array(self) -> &'a [RawValue] {
        match self.0.array_size {
            0 => &[],
            // SAFETY: Luau keeps this many initialised values there.
            size => unsafe { slice::from_raw_parts(self.0.array, size as usize) },
        }
    }

    #[inline]
    fn nodes(self) -> impl Iterator<Item = &'a RawNode> {
        // SAFETY: a table always has a power of two of initialised nodes; an empty one shares a single dummy.
        unsafe { slice::from_raw_parts(self.0.nodes, 1 << self.0.log2_nodes) }
            .iter()
            .filter(|node| !node.value.is_nil())
    }

    #[inline]
    pub fn has_metatable(self) -> bool {
        !self.0.metatable.is_null()
    }

    /// Luau keeps the keys 1 to n in the array part whenever they have no gap.
    #[inline]
    pub fn as_list(self) -> Option<List<'a>> {
        let array = self.array();
        let (items, rest) = array.split_at(array.iter().position(RawValue::is_nil).unwrap_or(array.len()));
        (rest.iter().all(RawValue::is_nil) && self.nodes().next().is_none()).then_some(List(items))
    }

    /// The keys and values, unless some are list items.
    #[inline]
    pub fn as_map(self) -> Option<impl Iterator<Item = (Val<'a>, Val<'a>)>> {
        self.array().iter().all(RawValue::is_nil).then(|| self.nodes().map(|node| (node.key.read(), node.value.read())))
    }

    /// The value of a named key.
    #[inline]
    pub fn get(self, name: &str) -> Val<'a> {
        let named = |node: &&RawNode| matches!(node.key.read(), Val::Text(key) if key == name);
        self.nodes().find(named).map_or(Val::Nil, |node| node.value.read())
    }

    /// The keys that are text.
    pub fn names(self) -> impl Iterator<Item = &'a str> {
        self.nodes().filter_map(|node| if let Val::Text(name) = node.key.read() { Some(name) } else { None })
    }

    /// A list's item, counted from 0.
    #[inline]
    pub fn item(self, index: usize) -> Val<'a> {
        self.array().get(index).map_or(Val::Nil, RawValue::read)
    }
}

impl<'a> List<'a> {
    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = Val<'a>> {
        self.0.iter().map(RawValue::read)
    }
}

/// Whether the structs above match the Luau that is linked in.
///
/// # Safety
/// `state` must be in a protected call.
pub(super) unsafe fn layout_matches(state: *mut lua_State) -> bool {
    // SAFETY: the table stays on the stack while it is read, and its pointers are followed only once its sizes are
    // found where they are expected.
    unsafe {
        ffi::lua_createtable(state, 3, 2);
        ffi::lua_pushvector(state, 1.0, 2.0, 3.0);
        ffi::lua_rawseti_(state, -2, 1);
        ffi::lua_newbuffer(state, 5);
        ffi::lua_rawseti_(state, -2, 2);
        ffi::lua_pushlightuserdatatagged(state, std::ptr::without_provenance_mut(7), HandleKind::Texture as c_int);
        ffi::lua_rawsetfield(state, -2, c"handle".as_ptr());
        let matches = matches!(Val::at(state, -1), Val::Table(table)
            if (table.0.array_size, table.0.log2_nodes, table.has_metatable()) == (3, 1, false)
                && matches!((table.item(0), table.item(1)), (Val::Vector([1.0, 2.0, 3.0]), Val::Bytes([0, 0, 0, 0, 0])))
                && matches!(table.get("handle"), Val::Handle(Handle(HandleKind::Texture, 7))));
        ffi::lua_pop(state, 1);
        matches
    }
}
