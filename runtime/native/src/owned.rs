//! Images and buffers that outlive a frame, and that the library owns.

use std::ffi::{c_char, c_void};

use framewright_vulkan::{
    BufferId, Descriptor, ImageId, ReadbackId, Resources,
    graph::{ClearValue, Shape, Size},
};

use crate::{boundary::*, vulkan_names::*, *};

/// An image of some `FwResources`.
pub type FwImage = u64;
/// A buffer of some `FwResources`.
pub type FwBuffer = u64;
/// A buffer of some `FwResources` that the CPU reads.
pub type FwReadback = u64;

/// Runs a call on the resources of an executor or a renderer.
#[doc(hidden)]
pub type Lend = unsafe fn(owner: *mut c_void, call: &mut dyn FnMut(&mut Resources) -> Outcome) -> FwResult;

/// The lasting images and buffers of an executor or a renderer. Creating, uploading and clearing take effect when the
/// next frame begins. Frames in flight never see that, and destroying is as safe.
pub struct FwResources {
    owner: User,
    lend: Lend,
}

impl FwResources {
    #[doc(hidden)]
    pub fn new(owner: *mut c_void, lend: Lend) -> Self {
        Self { owner: User(owner), lend }
    }
}

unsafe fn with(resources: *const FwResources, mut call: impl FnMut(&mut Resources) -> Outcome) -> FwResult {
    // SAFETY: the caller's pointer is null, or into an owner that is still alive.
    unsafe {
        match required(resources.as_ref(), "resources") {
            Ok(resources) => (resources.lend)(resources.owner.get(), &mut call),
            Err(failure) => guard(|| Err(failure)),
        }
    }
}

fn done<T>(_: T) -> Outcome {
    Ok(())
}

/// Makes an image of a fixed size, filled with its clear value. It can be sampled and copied; `usage` adds to that.
///
/// Ownership: the caller destroys `*image`, or it goes with its owner.
/// Threading: one thread at a time, counting the calls on their owner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_image_create(
    resources: *const FwResources,
    desc: *const FwResourceDesc,
    usage: VkImageUsageFlags,
    image: *mut FwImage,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(resources, |resources| {
            let (desc, image) = (read(desc)?, output(image, "image")?);
            let described = describe_resource(&desc)?;
            let info = match described.shape {
                Shape::Image(image) if matches!(image.size, Size::Fixed(_)) && desc.imported == 0 => {
                    image.resolve([1, 1])
                }
                _ => return Err(invalid("an owned image needs a `format` and a fixed size, and is not `imported`")),
            };
            let id = resources.create_image(text(desc.name, "name")?, info, usage)?;
            resources.clear_image(id, described.clear).inspect_err(|_| resources.destroy_image(id))?;
            done(image.write(id.to_bits()))
        })
    }
}

/// Replaces all of a colour image: mip after mip, each with all its layers, packed tightly.
///
/// Ownership: the bytes are copied.
/// Threading: one thread at a time, counting the calls on their owner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_image_upload(
    resources: *const FwResources,
    image: FwImage,
    bytes: *const c_void,
    count: usize,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(resources, |resources| {
            Ok(resources.upload_image(ImageId::from_bits(image), array(bytes.cast(), count, "bytes")?)?)
        })
    }
}

/// Fills an image with the four words of a `VkClearValue`.
///
/// Ownership: nothing is kept.
/// Threading: one thread at a time, counting the calls on their owner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_image_clear(resources: *const FwResources, image: FwImage, words: *const u32) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(resources, |resources| {
            let words = *required(words.cast::<[u32; 4]>().as_ref(), "words")?;
            Ok(resources.clear_image(ImageId::from_bits(image), ClearValue(words))?)
        })
    }
}

/// Gives a view of all of an image, to sample without the graph's knowledge in a frame in which no pass writes it. Its
/// layout is `SHADER_READ_ONLY_OPTIMAL`, or `DEPTH_STENCIL_READ_ONLY_OPTIMAL` for depth.
///
/// Ownership: the view lasts as long as the image.
/// Threading: one thread at a time, counting the calls on their owner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_image_view(
    resources: *const FwResources,
    image: FwImage,
    view_type: VkImageViewType,
    view: *mut VkImageView,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(resources, |resources| match resources.sampled(ImageId::from_bits(image), view_type)? {
            Descriptor::SampledImage(found, _) => done(output(view, "view")?.write(found)),
            _ => Err(invalid("it is not an image")),
        })
    }
}

/// Destroys an image once no frame in flight can use it. One that is gone already is ignored.
///
/// Ownership: takes `image`.
/// Threading: one thread at a time, counting the calls on their owner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_image_destroy(resources: *const FwResources, image: FwImage) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(resources, |resources| {
            resources.destroy_image(ImageId::from_bits(image));
            Ok(())
        })
    }
}

/// Makes a buffer of zeros, for any use.
///
/// Ownership: the caller destroys `*buffer`, or it goes with its owner.
/// Threading: one thread at a time, counting the calls on their owner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_buffer_create(
    resources: *const FwResources,
    name: *const c_char,
    bytes: u64,
    buffer: *mut FwBuffer,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(resources, |resources| {
            done(output(buffer, "buffer")?.write(resources.create_buffer(text(name, "name")?, bytes)?.to_bits()))
        })
    }
}

/// Replaces part of a buffer.
///
/// Ownership: the bytes are copied.
/// Threading: one thread at a time, counting the calls on their owner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_buffer_write(
    resources: *const FwResources,
    buffer: FwBuffer,
    offset: u64,
    bytes: *const c_void,
    count: usize,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(resources, |resources| {
            Ok(resources.write_buffer(BufferId::from_bits(buffer), offset, array(bytes.cast(), count, "bytes")?)?)
        })
    }
}

/// Fills a buffer with one word.
///
/// Ownership: nothing is kept.
/// Threading: one thread at a time, counting the calls on their owner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_buffer_fill(resources: *const FwResources, buffer: FwBuffer, word: u32) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe { with(resources, |resources| Ok(resources.fill_buffer(BufferId::from_bits(buffer), word)?)) }
}

/// Gives all of a buffer, to read without the graph's knowledge in a frame in which no pass writes it. Set `range->size`
/// first. `address` may be null.
///
/// Ownership: the handle lasts as long as the buffer.
/// Threading: one thread at a time, counting the calls on their owner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_buffer_range(
    resources: *const FwResources,
    buffer: FwBuffer,
    range: *mut FwBound,
    address: *mut VkDeviceAddress,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(resources, |resources| {
            let whole = resources.buffer(BufferId::from_bits(buffer))?;
            if !address.is_null() {
                address.write(resources.device().address(whole)?);
            }
            write(range, whole.into())
        })
    }
}

/// Destroys a buffer once no frame in flight can use it. One that is gone already is ignored.
///
/// Ownership: takes `buffer`.
/// Threading: one thread at a time, counting the calls on their owner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_buffer_destroy(resources: *const FwResources, buffer: FwBuffer) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(resources, |resources| {
            resources.destroy_buffer(BufferId::from_bits(buffer));
            Ok(())
        })
    }
}

/// Makes a buffer for the CPU to read. Bind it to an import, and have a pass write all of it: each frame gets its own copy.
///
/// Ownership: the caller destroys `*readback`, or it goes with its owner.
/// Threading: one thread at a time, counting the calls on their owner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_readback_create(
    resources: *const FwResources,
    name: *const c_char,
    bytes: u64,
    readback: *mut FwReadback,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(resources, |resources| {
            done(output(readback, "readback")?.write(resources.create_readback(text(name, "name")?, bytes)?.to_bits()))
        })
    }
}

/// Gives the number of the newest finished frame that wrote a readback, and passes what it wrote to `write`. If there is
/// none yet, the number is 0. It never waits.
///
/// Ownership: nothing is kept.
/// Threading: one thread at a time, counting the calls on their owner. `write` runs on this one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_readback_read(
    resources: *const FwResources,
    readback: FwReadback,
    frame: *mut u64,
    write: FwWriteFn,
    user: *mut c_void,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(resources, |resources| {
            let newest = resources.read(ReadbackId::from_bits(readback));
            output(frame, "frame")?.write(newest.map_or(0, |(number, _)| number));
            newest.map_or(Ok(()), |(_, bytes)| deliver(write, user, bytes))
        })
    }
}

/// Destroys a readback once no frame in flight can use it. One that is gone already is ignored.
///
/// Ownership: takes `readback`.
/// Threading: one thread at a time, counting the calls on their owner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_readback_destroy(resources: *const FwResources, readback: FwReadback) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(resources, |resources| {
            resources.destroy_readback(ReadbackId::from_bits(readback));
            Ok(())
        })
    }
}
