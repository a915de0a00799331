//! Reads what C passes, and refuses whatever can be seen to be wrong.

use std::{
    any::type_name,
    ffi::{CStr, c_char, c_void},
    mem::MaybeUninit,
    sync::{Mutex, TryLockError},
};

use framewright_schema::Format;

use crate::{
    result::{FW_ERROR_BUSY, FW_ERROR_PANIC, Failure, Outcome, invalid},
    vulkan_names::{VkCommandBuffer, VkFormat},
};

/// Far more than any struct will have. It catches a `size` that was never set.
const LARGEST_STRUCT: usize = 4096;

/// A struct that a later version may extend. A new field starts at the old size, since padding may hold anything.
///
/// # Safety
/// It is `repr(C)`, starts with its size as a `usize`, and is valid whatever its bytes.
pub unsafe trait Versioned: Copy + Default {
    /// Its size in the first header that had it.
    const FIRST_SIZE: usize = size_of::<Self>();
}

/// Implements [`Versioned`], and `Default` as C has it: the size, and zeros. `Name grew at field` names the first field
/// that an earlier header lacks.
#[doc(hidden)]
#[macro_export]
macro_rules! versioned {
    ($($name:ident $(grew at $field:ident)?),+) => {$(
        // SAFETY: the header's structs hold only numbers, handles and nullable pointers.
        unsafe impl $crate::boundary::Versioned for $name {
            $(const FIRST_SIZE: usize = std::mem::offset_of!($name, $field);)?
        }

        impl Default for $name {
            fn default() -> Self {
                const { assert!(std::mem::offset_of!($name, size) == 0) };
                // SAFETY: as above.
                Self { size: size_of::<Self>(), ..unsafe { std::mem::zeroed() } }
            }
        }
    )+};
}
pub use crate::versioned;

/// A host's pointer for its own callbacks.
#[derive(Clone, Copy)]
pub struct User(pub *mut c_void);

// SAFETY: the library never looks behind it, and the header says on which threads callbacks get it.
unsafe impl Send for User {}
// SAFETY: as above.
unsafe impl Sync for User {}

impl User {
    /// A closure that names the field would capture the bare pointer, which is not `Send`.
    pub fn get(self) -> *mut c_void {
        self.0
    }
}

fn name_of<T>() -> &'static str {
    type_name::<T>().rsplit(':').next().unwrap_or_default()
}

/// A pointer, handle or callback that has to be there.
pub fn required<T>(value: Option<T>, what: &str) -> Outcome<T> {
    value.ok_or_else(|| invalid(format!("`{what}` is null")))
}

/// Where a result goes. Ask before doing the work, so that a null pointer loses nothing.
pub unsafe fn output<'a, T>(pointer: *mut T, what: &str) -> Outcome<&'a mut MaybeUninit<T>> {
    // SAFETY: the caller's pointer is null or writable.
    required(unsafe { pointer.cast::<MaybeUninit<T>>().as_mut() }, what)
}

/// The size that the host compiled a struct with.
unsafe fn declared_size<T: Versioned>(pointer: *const T) -> Outcome<usize> {
    // SAFETY: the caller's pointer is null or to a struct, which starts with its size.
    let size = *required(unsafe { pointer.cast::<usize>().as_ref() }, name_of::<T>())?;
    if (T::FIRST_SIZE..=LARGEST_STRUCT).contains(&size) && size.is_multiple_of(align_of::<T>()) {
        return Ok(size);
    }
    Err(invalid(format!("`{0}.size` is {size}; set it to sizeof({0})", name_of::<T>())))
}

/// Copies a struct. What an older header lacks is zero, and a newer header's further fields must be.
pub unsafe fn read<T: Versioned>(pointer: *const T) -> Outcome<T> {
    // SAFETY: the caller's pointer is null or to as many bytes as its size says.
    unsafe {
        let (size, mut value) = (declared_size(pointer)?, T::default());
        let known = size.min(size_of::<T>());
        if std::slice::from_raw_parts(pointer.cast::<u8>().add(known), size - known).iter().any(|&byte| byte != 0) {
            return Err(invalid(format!("`{}` sets a field that this version of the library lacks", name_of::<T>())));
        }
        pointer.cast::<u8>().copy_to((&raw mut value).cast(), known);
        Ok(value)
    }
}

/// Converts an array of structs, whose stride is the size of its first.
pub unsafe fn read_each<T: Versioned, U>(
    first: *const T,
    count: usize,
    mut convert: impl FnMut(T) -> Outcome<U>,
) -> Outcome<Vec<U>> {
    // SAFETY: the caller's pointer is null or to `count` structs.
    unsafe { (0..count).map(|index| convert(read(first.byte_add(index * declared_size(first)?))?)).collect() }
}

/// Fills a struct whose size the host has set, and keeps that size.
pub unsafe fn write<T: Versioned>(pointer: *mut T, value: T) -> Outcome {
    // SAFETY: the caller's pointer is null or to as many bytes as its size says.
    unsafe {
        let size = declared_size(pointer)?;
        pointer.cast::<u8>().write_bytes(0, size);
        pointer.cast::<u8>().copy_from((&raw const value).cast(), size.min(size_of::<T>()));
        pointer.cast::<usize>().write(size);
    }
    Ok(())
}

pub unsafe fn array<'a, T>(pointer: *const T, count: usize, what: &str) -> Outcome<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    required((!pointer.is_null()).then_some(()), what)?;
    if count > isize::MAX as usize / size_of::<T>() {
        return Err(invalid(format!("`{what}` cannot have {count} elements")));
    }
    // SAFETY: the caller's pointer is to `count` elements.
    Ok(unsafe { std::slice::from_raw_parts(pointer, count) })
}

pub unsafe fn optional_text<'a>(pointer: *const c_char, what: &str) -> Outcome<Option<&'a str>> {
    // SAFETY: the caller's pointer is null or to a terminated string.
    let text = (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }.to_str());
    text.transpose().map_err(|_| invalid(format!("`{what}` is not UTF-8")))
}

pub unsafe fn text<'a>(pointer: *const c_char, what: &str) -> Outcome<&'a str> {
    // SAFETY: the caller's promise is the same.
    required(unsafe { optional_text(pointer, what) }?, what)
}

/// The value that the constant `number` of the C enumeration `Enum` stands for.
pub fn choice<Enum, T: Copy>(number: u32, values: &[T]) -> Outcome<T> {
    let (name, most) = (name_of::<Enum>(), values.len() - 1);
    values.get(number as usize).copied().ok_or_else(|| invalid(format!("{number} is no `{name}`; the last is {most}")))
}

pub fn any_format(format: VkFormat) -> Outcome<Format> {
    Format::from_any_vk(format.as_raw()).ok_or_else(|| invalid(format!("{format:?} is no `VkFormat`")))
}

/// Runs a call on a renderer or an executor. The lock turns overlapping calls and calls after a panic into errors.
pub fn locked<T>(state: Option<&Mutex<T>>, noun: &str, call: impl FnOnce(&mut T) -> Outcome) -> Outcome {
    match required(state, noun)?.try_lock() {
        Ok(mut state) => call(&mut state),
        Err(TryLockError::WouldBlock) => Err(busy(noun)),
        Err(TryLockError::Poisoned(_)) => Err(Failure(FW_ERROR_PANIC, format!("an earlier call broke this {noun}"))),
    }
}

pub fn busy(noun: &str) -> Failure {
    Failure(FW_ERROR_BUSY, format!("the {noun} is inside another call"))
}

pub fn recording(commands: VkCommandBuffer) -> Outcome<VkCommandBuffer> {
    required((commands != VkCommandBuffer::null()).then_some(commands), "commands")
}

/// C's ids count from 1, so that zero can mean none.
pub fn index(id: u32, what: &str) -> Outcome<u32> {
    id.checked_sub(1).ok_or_else(|| invalid(format!("`{what}` is 0, which is no id")))
}

/// A field that is left zero takes its default.
pub fn or_default<T: Default + PartialEq>(given: T, default: T) -> T {
    if given == T::default() { default } else { given }
}
