//! What a native pass's callback is given, and what it can ask for.

use std::ffi::c_void;

use framewright_schema::Filter;
use framewright_vulkan::{
    self as vulkan, BufferRange, PassContext, convert,
    graph::{Extent, Usage},
};

use crate::{boundary::*, vulkan_names::*, *};

/// What stands behind a use while its pass is recorded.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwBound {
    /// `sizeof(FwBound)`.
    pub size: usize,
    /// Null for a buffer.
    pub image: VkImage,
    /// A view of the part that is used, if a shader or an attachment uses it.
    pub view: VkImageView,
    /// The layout that it is in.
    pub layout: VkImageLayout,
    /// The width, height and depth of the first mip that is used.
    pub extent: [u32; 3],
    /// Null for an image.
    pub buffer: VkBuffer,
    /// Where it starts in that buffer.
    pub offset: u64,
    /// Its size.
    pub bytes: u64,
    /// Null unless it is an acceleration structure, which lies in that buffer.
    pub structure: VkAccelerationStructureKHR,
    /// The part of `extent` that holds this frame's picture: all of it, unless the image is dynamic.
    pub area: [u32; 3],
}

/// A native pass for one camera. It lasts for the callback.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwPassContext {
    /// `sizeof(FwPassContext)`.
    pub size: usize,
    /// A graphics pass is inside its dynamic rendering, with the viewport and scissor set.
    pub commands: VkCommandBuffer,
    /// 0 for a pass that runs once a frame.
    pub camera: usize,
    /// The part of its attachments that a graphics pass may touch.
    pub scissor: VkRect2D,
    /// One for each of the pass's uses, in order.
    pub uses: *const *const FwBound,
    /// How many.
    pub use_count: usize,
    /// For the calls that take a pass.
    pub library: *mut c_void,
    /// The width and height of a graphics pass's viewport.
    pub viewport: [u32; 2],
}

/// Records a native pass with the host's own pipelines. Returning `VK_FALSE` fails the frame.
pub type FwRecordFn = Option<unsafe extern "C" fn(user: *mut c_void, pass: *const FwPassContext) -> VkBool32>;

versioned!(FwBound grew at structure, FwPassContext grew at library);

impl From<BufferRange> for FwBound {
    fn from(BufferRange { buffer, offset, bytes }: BufferRange) -> Self {
        Self { buffer, offset, bytes, ..Default::default() }
    }
}

/// What the host gave with one pass or cut, which has its place in a list of these as its tag.
#[doc(hidden)]
pub struct Recorder {
    pub(crate) record: FwRecordFn,
    pub(crate) user: User,
}

fn bound(pass: &mut PassContext<'_>, used: usize) -> vulkan::Result<FwBound> {
    let info = match pass.extent(used)? {
        Extent::Image(info) => info,
        Extent::Buffer(_) => return Ok(pass.buffer(used)?.into()),
        Extent::Structure(..) => return Ok(FwBound { structure: pass.structure(used)?, ..pass.buffer(used)?.into() }),
    };
    let binding = pass.binding(used)?;
    let view = match binding.usage {
        Usage::TransferRead | Usage::TransferWrite => VkImageView::null(),
        // Only the flags say whether it can have a view, and a video image needs one of the host's own.
        usage if usage.is_raw() || info.format.is_video() => pass.view(used).unwrap_or_default(),
        _ => pass.view(used)?,
    };
    let (image, layout, extent, area) =
        (pass.image(used)?, pass.layout(used)?, info.mip_size(binding.range.mip), pass.area(used)?);
    Ok(FwBound { image, view, layout, extent, area, ..Default::default() })
}

#[doc(hidden)]
pub fn record_native(recorders: &[Recorder], pass: &mut PassContext<'_>) -> vulkan::Result<()> {
    recorders.get(pass.tag as usize).map_or(Ok(()), |&Recorder { record, user }| call_back(record, user, pass))
}

/// Has a host's callback record a pass, or one part of it.
pub(crate) fn call_back(record: FwRecordFn, user: User, pass: &mut PassContext<'_>) -> vulkan::Result<()> {
    /// A pass with no more uses than this costs no allocation.
    const FEW: usize = 16;
    let (Some(record), count) = (record, pass.use_count()) else { return Ok(()) };
    // A host indexes pointers, so that `FwBound` can grow.
    let (mut few, mut many) = (([FwBound::default(); FEW], [std::ptr::null(); FEW]), (Vec::new(), Vec::new()));
    let (all, pointers) = if count <= FEW {
        (&mut few.0[..count], &mut few.1[..count])
    } else {
        many.0.resize(count, FwBound::default());
        many.1.resize(count, std::ptr::null());
        (&mut many.0[..], &mut many.1[..])
    };
    for (used, (slot, pointer)) in all.iter_mut().zip(&mut *pointers).enumerate() {
        *slot = bound(pass, used)?;
        *pointer = std::ptr::from_ref(slot);
    }
    let context = FwPassContext {
        commands: pass.raw().1,
        camera: pass.camera.unwrap_or(0),
        scissor: convert::rect(pass.scissor),
        uses: pointers.as_ptr(),
        use_count: count,
        viewport: pass.size,
        library: std::ptr::from_mut(pass).cast(),
        ..Default::default()
    };
    // SAFETY: the host's callback, with pointers that last for the call.
    match unsafe { record(user.0, &context) } {
        0 => Err(vulkan::Error::Invalid("the host's `record` callback failed".into())),
        _ => Ok(()),
    }
}

pub(crate) unsafe fn with_pass(
    pass: *const FwPassContext,
    call: impl FnOnce(&mut PassContext<'_>) -> Outcome,
) -> FwResult {
    // SAFETY: the caller's pointer is null, or the one that its callback is holding. `library` is then the context that
    // is waiting for that callback.
    guard(|| call(required(unsafe { read(pass)?.library.cast::<PassContext<'_>>().as_mut() }, "library")?))
}

/// Gives the device address of a used buffer or acceleration structure. A host's buffer must have been made to have one.
///
/// Ownership: nothing is kept.
/// Threading: only inside the pass's `record` callback, on its thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_pass_address(
    pass: *const FwPassContext,
    used: usize,
    address: *mut VkDeviceAddress,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with_pass(pass, |pass| {
            output(address, "address")?.write(pass.address(used)?);
            Ok(())
        })
    }
}

/// Gives a view of a used image, of another type than the one in `FwBound`.
///
/// Ownership: the view is the library's, and lasts until the frame has finished.
/// Threading: only inside the pass's `record` callback, on its thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_pass_view_as(
    pass: *const FwPassContext,
    used: usize,
    view_type: VkImageViewType,
    view: *mut VkImageView,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with_pass(pass, |pass| {
            output(view, "view")?.write(pass.view_as(used, view_type)?);
            Ok(())
        })
    }
}

/// Copies bytes to where this frame can read them as any kind of buffer. Set `range->size` first. `address` may be null.
///
/// Ownership: the bytes are copied, and the range lasts until the frame has finished.
/// Threading: only inside the pass's `record` callback, on its thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_pass_write(
    pass: *const FwPassContext,
    bytes: *const c_void,
    count: usize,
    range: *mut FwBound,
    address: *mut VkDeviceAddress,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with_pass(pass, |pass| {
            let written = pass.resources.write(array(bytes.cast(), count, "bytes")?)?;
            if !address.is_null() {
                address.write(pass.device().address(written)?);
            }
            write(range, written.into())
        })
    }
}

/// Copies one use of a transfer pass to another. A buffer holds an image mip after mip, packed tightly.
///
/// Ownership: nothing is kept.
/// Threading: only inside the pass's `record` callback, on its thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_pass_copy(pass: *const FwPassContext, from: usize, to: usize) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe { with_pass(pass, |pass| Ok(pass.copy(from, to)?)) }
}

/// Averages the samples of one colour image of a transfer pass into another. `FW_USAGE_RESOLVE` is cheaper.
///
/// Ownership: nothing is kept.
/// Threading: only inside the pass's `record` callback, on its thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_pass_resolve(pass: *const FwPassContext, from: usize, to: usize) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe { with_pass(pass, |pass| Ok(pass.resolve(from, to)?)) }
}

/// Scales the area of one image of a transfer pass over that of another.
///
/// Ownership: nothing is kept.
/// Threading: only inside the pass's `record` callback, on its thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_pass_blit(
    pass: *const FwPassContext,
    from: usize,
    to: usize,
    filter: VkFilter,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with_pass(pass, |pass| {
            Ok(pass.blit(
                from,
                to,
                choice::<VkFilter, _>(filter.as_raw() as u32, &[Filter::Nearest, Filter::Linear])?,
            )?)
        })
    }
}

/// Counts the fragments that pass every test from here to the end of a graphics pass, if `FwOptions::count_pixels` is set.
///
/// Ownership: nothing is kept.
/// Threading: only inside the pass's `record` callback, on its thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_pass_count_samples(pass: *const FwPassContext) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with_pass(pass, |pass| {
            pass.count_samples();
            Ok(())
        })
    }
}

/// Copies a rectangle between two images of a transfer pass, which have one format, to a place in the second.
///
/// Ownership: nothing is kept.
/// Threading: only inside the pass's `record` callback, on its thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_pass_copy_region(
    pass: *const FwPassContext,
    from: usize,
    to: usize,
    rectangle: VkRect2D,
    place: VkOffset2D,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with_pass(pass, |pass| {
            let corner = |VkOffset2D { x, y }| [x, y].map(i32::cast_unsigned);
            let size = [rectangle.extent.width, rectangle.extent.height];
            Ok(pass.copy_region(from, to, corner(rectangle.offset), corner(place), size)?)
        })
    }
}
