// Framewright's frame graph alone. docs/native.md is the guide. Both libraries have all of this.
//
// - A call that fails returns an FW_ERROR_ code, and fw_last_error says why. A refused argument changes nothing.
// - Set a struct's `size` to its sizeof, and zero what you do not use. Later versions only add fields at the end.
// - Pointers must be valid. Null is refused, unless a comment allows it or it is an array of no elements.
// - Text is UTF-8 with a terminating zero. Matrices are column by column. Ids are never 0, which means none.
// - Callbacks must not throw or longjmp. They run in the default floating-point mode.
// - "One thread at a time" counts all calls on one renderer or executor. A call that overlaps another, or that comes
//   from one of its callbacks, returns FW_ERROR_BUSY.

#ifndef FRAMEWRIGHT_NATIVE_H
#define FRAMEWRIGHT_NATIVE_H

// Generated from the Rust sources by cbindgen. To refresh it: UPDATE_HEADER=1 ./x test --test c_api

#include <stddef.h>
#include <stdint.h>
#include <vulkan/vulkan_core.h>

// A borrowed Vulkan device.
typedef struct FwDevice FwDevice;

// Compiles frames of native passes, gives them memory and records them.
typedef struct FwExecutor FwExecutor;

// A frame while it is being declared.
typedef struct FwGraph FwGraph;

// The parts of a pass. Threads can share it.
typedef struct FwParts FwParts;

// The lasting images and buffers of an executor or a renderer. Creating, uploading and clearing take effect when the
// next frame begins. Frames in flight never see that, and destroying is as safe.
typedef struct FwResources FwResources;

// The segments of the frame that is being recorded. Threads can share it.
typedef struct FwSegments FwSegments;

// `FW_OK`, or one of the `FW_ERROR_` codes.
typedef int32_t FwResult;

// An image, buffer or acceleration structure of one frame.
typedef uint32_t FwResource;

// An image of some `FwResources`.
typedef uint64_t FwImage;

// A buffer of some `FwResources`.
typedef uint64_t FwBuffer;

// A buffer of some `FwResources` that the CPU reads.
typedef uint64_t FwReadback;

// What stands behind an import. Set exactly one of `image`, `buffer`, `owned_image`, `owned_buffer` and `readback`.
typedef struct FwBind {
  // `sizeof(FwBind)`.
  size_t size;
  // The import.
  FwResource resource;
  // The camera, or 0 if it is frame-wide.
  size_t camera;
  // An image of the host's.
  VkImage image;
  // A 2D view of every aspect of its first mip and layer, or null. Others are made as they are needed.
  VkImageView view;
  // What it was created with; 0 stands for one. It must be what was declared.
  VkSampleCountFlags samples;
  // Any number that differs between two images that get the same handle. With 0, views are made again each frame.
  uint64_t identity;
  // A buffer of the host's.
  VkBuffer buffer;
  // Where the import starts in it.
  uint64_t offset;
  // The usage that the image or the buffer was created with.
  VkFlags usage;
  // The acceleration structure that lies there, if the import is one.
  VkAccelerationStructureKHR structure;
  // From `fw_image_create`. Its entry and exit name no stage, and have the layout in which it is sampled.
  FwImage owned_image;
  // From `fw_buffer_create`.
  FwBuffer owned_buffer;
  // From `fw_readback_create`. A pass must write all of it.
  FwReadback readback;
} FwBind;

// What stands behind a use while its pass is recorded.
typedef struct FwBound {
  // `sizeof(FwBound)`.
  size_t size;
  // Null for a buffer.
  VkImage image;
  // A view of the part that is used, if a shader or an attachment uses it.
  VkImageView view;
  // The layout that it is in.
  VkImageLayout layout;
  // The width, height and depth of the first mip that is used.
  uint32_t extent[3];
  // Null for an image.
  VkBuffer buffer;
  // Where it starts in that buffer.
  uint64_t offset;
  // Its size.
  uint64_t bytes;
  // Null unless it is an acceleration structure, which lies in that buffer.
  VkAccelerationStructureKHR structure;
  // The part of `extent` that holds this frame's picture: all of it, unless the image is dynamic.
  uint32_t area[3];
} FwBound;

// A native pass for one camera. It lasts for the callback.
typedef struct FwPassContext {
  // `sizeof(FwPassContext)`.
  size_t size;
  // A graphics pass is inside its dynamic rendering, with the viewport and scissor set.
  VkCommandBuffer commands;
  // 0 for a pass that runs once a frame.
  size_t camera;
  // The part of its attachments that a graphics pass may touch.
  VkRect2D scissor;
  // One for each of the pass's uses, in order.
  const struct FwBound *const *uses;
  // How many.
  size_t use_count;
  // For the calls that take a pass.
  void *library;
  // The width and height of a graphics pass's viewport.
  uint32_t viewport[2];
} FwPassContext;

// How an image or buffer was last used, or will be used next.
typedef struct FwState {
  // The stages that use it.
  VkPipelineStageFlags2 stages;
  // What they do with it.
  VkAccessFlags2 access;
  // An image's layout.
  VkImageLayout layout;
} FwState;

// What an acceleration structure holds.
typedef uint32_t FwStructure;
// It is not one.
#define FW_STRUCTURE_NONE 0
// Triangles or boxes.
#define FW_STRUCTURE_BOTTOM 1
// Instances of bottom-level structures.
#define FW_STRUCTURE_TOP 2

// An image, buffer or acceleration structure of native passes. It is transient, and shares memory, unless it is imported.
typedef struct FwResourceDesc {
  // `sizeof(FwResourceDesc)`.
  size_t size;
  // For dumps and messages.
  const char *name;
  // An image's format, which can be any. Leave it undefined for a buffer.
  VkFormat format;
  // The size of a buffer or an acceleration structure.
  uint64_t bytes;
  // An image's fixed size. With 0 it follows each camera's.
  uint32_t width;
  // An image's fixed size.
  uint32_t height;
  // Above 0, it makes an image of fixed size a volume.
  uint32_t depth;
  // In place of a fixed size: a multiple of each camera's. 0 stands for 1.
  float scale;
  // Clamped to what fits. 0 stands for 1.
  uint8_t mips;
  // 0 stands for 1.
  uint16_t layers;
  // Set if each six layers are a cube.
  VkBool32 cube;
  // One for the whole frame, in place of one for each camera.
  VkBool32 frame_wide;
  // What an image holds until it is written: its colour, or its depth and stencil. A buffer holds zeros.
  float clear[4];
  // Set if it is the host's, and bound with `fw_graph_bind`. It is then an output.
  VkBool32 imported;
  // How the host used an import last. An image in the undefined layout starts as `clear`.
  struct FwState entry;
  // How the host will use it next.
  struct FwState exit;
  // Set if an imported image has `VK_SHARING_MODE_CONCURRENT` among the queues that were lent.
  VkBool32 concurrent;
  // An image's samples. 0 stands for one.
  VkSampleCountFlags samples;
  // Makes those `bytes` an acceleration structure.
  FwStructure structure;
  // Set if passes draw only in the top left of the image: its `scale` of the size from `fw_graph_render_size`.
  VkBool32 dynamic;
  // Set for one frame-wide image with a layer for each camera. A pass for each camera then sees only its own.
  VkBool32 camera_layers;
  // In place of `clear`: the four words of a `VkClearValue`, or null. A buffer is filled with the first.
  const uint32_t *clear_words;
  // Bit n says that nobody needs camera n's import after this frame. Passes that only feed it are then culled, and it
  // ends the frame undefined. One for the whole frame counts as camera 0's.
  uint64_t unwanted_cameras;
} FwResourceDesc;

// A set of Vulkan features and device extensions. Combine sets with `|` and `&`. What only native passes use, such
// as mesh shaders, is not in it: enable that yourself, and set `FwDeviceDesc::create_info`.
typedef uint32_t FwDeviceFeatures;

// Who uses a block of memory.
typedef uint32_t FwMemory;
// Only the device.
#define FW_MEMORY_DEVICE 0
// The CPU writes it, through a lasting mapping.
#define FW_MEMORY_UPLOAD 1
// The CPU reads it, through a lasting mapping.
#define FW_MEMORY_READBACK 2

// What an allocator is asked for.
typedef struct FwMemoryRequest {
  // `sizeof(FwMemoryRequest)`.
  size_t size;
  // What it is for.
  const char *name;
  // Its size, alignment and memory types.
  VkMemoryRequirements requirements;
  // Who uses it.
  FwMemory memory;
  // Whether it holds a buffer.
  VkBool32 linear;
  // If set, it must be a dedicated allocation for this image.
  VkImage dedicated_image;
  // If set, it must be a dedicated allocation for this buffer.
  VkBuffer dedicated_buffer;
} FwMemoryRequest;

// What an allocator gives.
typedef struct FwMemoryBlock {
  // Set by the library.
  size_t size;
  // The memory that it is part of.
  VkDeviceMemory memory;
  // Its first byte there.
  uint64_t offset;
  // The address of that byte. It may be null for `FW_MEMORY_DEVICE`.
  void *mapped;
  // Whether its memory type is host-coherent. If not, the library flushes and invalidates it.
  VkBool32 coherent;
  // The allocator's own number for it, such as a `VmaAllocation`.
  uint64_t token;
} FwMemoryBlock;

// Fills `block` and returns `VK_SUCCESS`, or returns an error.
typedef VkResult (*FwAllocateFn)(void *user, const struct FwMemoryRequest *request, struct FwMemoryBlock *block);

// Takes back a block that the device has finished with.
typedef void (*FwFreeFn)(void *user, const struct FwMemoryBlock *block);

// What a host lends.
typedef struct FwDeviceDesc {
  // `sizeof(FwDeviceDesc)`.
  size_t size;
  // Every Vulkan function is found through this.
  PFN_vkGetInstanceProcAddr get_instance_proc_addr;
  // The instance.
  VkInstance instance;
  // The `apiVersion` that it was created with.
  uint32_t api_version;
  // The physical device.
  VkPhysicalDevice physical_device;
  // The device.
  VkDevice device;
  // The family of the graphics queue. It needs graphics and compute.
  uint32_t queue_family;
  // What the device really has enabled, from `fw_enabled_features`.
  FwDeviceFeatures enabled;
  // Set if the instance has `VK_EXT_debug_utils`, to name objects and label passes.
  VkBool32 debug_utils;
  // The host's allocator. With null for both callbacks, the library allocates for itself.
  FwAllocateFn allocate;
  // Its other half.
  FwFreeFn free;
  // Passed to both.
  void *user;
  // The family of a queue for async compute, or null. Lending it needs `timelineSemaphore`, and pays only if frames
  // are recorded with `fw_record_segments`.
  const uint32_t *compute_queue_family;
  // The same for a queue that takes uploads.
  const uint32_t *transfer_queue_family;
  // What the device was created from, or null. It adds to `enabled`, and is the only way to report what native passes
  // alone use: mesh shaders, ray tracing, multiview, buffer addresses and the like.
  const VkDeviceCreateInfo *create_info;
  // Set if all that `allocate` gives has `VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT`.
  VkBool32 allocates_addresses;
} FwDeviceDesc;

// Receives some bytes, all in one call. They last for the callback.
typedef void (*FwWriteFn)(void *user, const void *bytes, size_t count);

// When a renderer draws a run of shader passes as one. The pixels are the same either way.
typedef uint32_t FwFusion;
// Once another thread has built its pipeline. A renderer that has no such thread does not fuse.
#define FW_FUSION_WHEN_READY 0
// From its first frame, which waits for the pipeline.
#define FW_FUSION_AT_ONCE 1
// Never, so that each pass has a time of its own.
#define FW_FUSION_NEVER 2

// How frames are compiled and measured. None of it changes a pixel, though one delays new features.
typedef struct FwOptions {
  // `sizeof(FwOptions)`.
  size_t size;
  // Times each pass on the GPU.
  VkBool32 time_passes;
  // Counts the pixels of the host's passes that ask. Features' are always counted.
  VkBool32 count_pixels;
  // Draws the plain frame, with no skipping, aliasing or reordering.
  VkBool32 reference;
  // Fills dead memory with garbage, to expose a false promise to overwrite.
  VkBool32 poison;
  // Unless 0, the seed of a random legal schedule, to expose a use that was not declared.
  uint64_t shuffle;
  // Splits each frame into segments for this many threads to record.
  size_t recording_threads;
  // Compiles every frame afresh.
  VkBool32 uncached;
  // Has a renderer build a new feature's shaders and pipelines on its own threads, and leave the feature out of each
  // frame until `fw_feature_is_ready`. Without this, the feature's first frame waits for them.
  VkBool32 background_builds;
  // When a renderer fuses passes.
  FwFusion fusion;
  // Has each of a renderer's shader passes cover all of its bounds, and not only what is read. Nothing is then fused.
  VkBool32 no_regions;
  // The most memory in which a renderer keeps the results of `once` passes. With null it is 256 MiB.
  const uint64_t *cache_bytes;
} FwOptions;

// Adds the host's resources and native passes to a frame with the `fw_graph_` calls. Returning `VK_FALSE` fails it.
typedef VkBool32 (*FwDeclareFn)(void *user, struct FwGraph *graph);

// Where recording has stopped.
typedef struct FwProgress {
  // `sizeof(FwProgress)`.
  size_t size;
  // Set at a cut of the host's, and unset at the end of the frame.
  VkBool32 at_cut;
  // The cut's camera, or 0 if it comes once a frame.
  size_t camera;
  // The cut's `user`.
  void *user;
} FwProgress;

// Records a frame's `count` segments, and returns once all are recorded. Returning `VK_FALSE` fails the frame.
typedef VkBool32 (*FwSegmentsFn)(void *user, const struct FwSegments *segments, size_t count);

// What to create an instance and a device with.
typedef struct FwRequirements {
  // `sizeof(FwRequirements)`.
  size_t size;
  // The version to create the instance with. Vulkan 1.2 will do too, for either, with `fw_device_extensions`.
  uint32_t api_version;
  // What ordinary shaders and passes require. Without one, the passes that need it fail and name it.
  FwDeviceFeatures required;
  // Used only where they are enabled: push descriptors, wireframes, anisotropic filtering, exact pixel counts and the like.
  FwDeviceFeatures optional;
  // The extensions that a device of `api_version` must have, which are none. See `fw_device_extensions`.
  const char *const *extensions;
  // How many.
  uint32_t extension_count;
} FwRequirements;

// The device extensions that some features need, and the structs that turn them on.
typedef struct FwExtensions {
  // `sizeof(FwExtensions)`.
  size_t size;
  // Their names. A host may add its own after them.
  const char *names[64];
  // How many.
  uint32_t count;
  // The structs, or null. Put it at the end of the chain of `VkDeviceCreateInfo`, which must not repeat any of them.
  void *chain;
  // Where `chain` points, so a copy of this struct is valid only while the original is.
  uint64_t storage[128];
} FwExtensions;

// A point of view that an executor's passes run for. Only bounds need its matrices.
typedef struct FwGraphCamera {
  // `sizeof(FwGraphCamera)`.
  size_t size;
  // It carries the camera's histories from frame to frame.
  const char *name;
  // In pixels.
  uint32_t width;
  // In pixels.
  uint32_t height;
  // World to view space, which looks down -Z.
  float view[16];
  // View to clip space, with any jitter. Depth runs from 0 to 1, either way.
  float proj[16];
  // Set if Y is up in clip space. In Vulkan's own it is down.
  VkBool32 y_up;
} FwGraphCamera;

// Has `fw_record_part` called once for each part, and returns once all are recorded. Returning `VK_FALSE` fails.
typedef VkBool32 (*FwPartsFn)(void *user, const struct FwParts *parts);

// Records a native pass with the host's own pipelines. Returning `VK_FALSE` fails the frame.
typedef VkBool32 (*FwRecordFn)(void *user, const struct FwPassContext *pass);

// The commands that a native pass records.
typedef uint32_t FwPassKind;
// Draws.
#define FW_PASS_KIND_GRAPHICS 0
// Dispatches, and builds of acceleration structures.
#define FW_PASS_KIND_COMPUTE 1
// Copies, blits and clears.
#define FW_PASS_KIND_TRANSFER 2
// Traces rays with a ray tracing pipeline.
#define FW_PASS_KIND_RAY_TRACING 3

// When in the frame a native pass runs.
typedef uint32_t FwScope;
// For each camera in turn.
#define FW_SCOPE_EACH_CAMERA 0
// Once, ahead of the cameras.
#define FW_SCOPE_BEFORE 1
// Once, after the cameras.
#define FW_SCOPE_AFTER 2

// One way to use a resource.
typedef uint32_t FwUsage;
// A shader samples or loads an image.
#define FW_USAGE_SAMPLED 0
// A shader reads storage.
#define FW_USAGE_STORAGE_READ 1
// A shader writes storage, and may read it.
#define FW_USAGE_STORAGE_WRITE 2
// A shader reads a uniform buffer.
#define FW_USAGE_UNIFORM 3
// A vertex buffer.
#define FW_USAGE_VERTEX 4
// An index buffer.
#define FW_USAGE_INDEX 5
// The arguments of an indirect draw or dispatch.
#define FW_USAGE_INDIRECT 6
// The source of a copy or blit.
#define FW_USAGE_TRANSFER_READ 7
// The destination of a copy, blit or clear.
#define FW_USAGE_TRANSFER_WRITE 8
// The next colour attachment.
#define FW_USAGE_COLOR 9
// A depth attachment that is only tested.
#define FW_USAGE_DEPTH_READ 10
// A depth attachment whose depth or stencil is written.
#define FW_USAGE_DEPTH_WRITE 11
// An attachment that the fragment shader reads at its own pixel. It is numbered with the others.
#define FW_USAGE_INPUT 12
// Receives the samples of the attachment just before it: their average, or the first if integers or depth.
#define FW_USAGE_RESOLVE 13
// The same, with the least depth.
#define FW_USAGE_RESOLVE_MIN 14
// The same, with the greatest depth.
#define FW_USAGE_RESOLVE_MAX 15
// A shading-rate attachment.
#define FW_USAGE_SHADING_RATE 16
// A shader traces rays through an acceleration structure, or through one that holds instances of it.
#define FW_USAGE_TRACED 17
// A build reads it: vertices, indices, instances or another acceleration structure.
#define FW_USAGE_BUILD_INPUT 18
// An acceleration structure is updated in place or, with `FW_CONTENTS_OVERWRITE`, built.
#define FW_USAGE_BUILD 19
// A build's scratch buffer.
#define FW_USAGE_BUILD_SCRATCH 20
// A shader binding table.
#define FW_USAGE_SHADER_TABLE 21
// A read that `FwUse::raw` describes.
#define FW_USAGE_RAW_READ 22
// A write that `FwUse::raw` describes.
#define FW_USAGE_RAW_WRITE 23

// What a write does with the contents from before the pass.
typedef uint32_t FwContents;
// They stay wherever the pass does not write.
#define FW_CONTENTS_KEEP 0
// The pass promises to write every texel without reading it.
#define FW_CONTENTS_OVERWRITE 1
// The attachment starts as its clear value.
#define FW_CONTENTS_CLEAR 2

// One resource of a native pass.
typedef struct FwUse {
  // `sizeof(FwUse)`.
  size_t size;
  // What is used.
  FwResource resource;
  // How.
  FwUsage usage;
  // For a write, what becomes of the earlier contents.
  FwContents contents;
  // Set if the vertex shader uses it as well as the fragment shader.
  VkBool32 in_vertex_shader;
  // The first mip.
  uint8_t mip;
  // How many. 0 stands for one of an attachment or storage image, and otherwise all.
  uint8_t mips;
  // The first layer, or the first slice of a volume that is an attachment.
  uint16_t layer;
  // How many. 0 stands for one of an attachment, and otherwise all.
  uint16_t layers;
  // The stages, access and layout of a raw use.
  struct FwState raw;
  // The image or buffer usage that a raw use needs.
  VkFlags raw_flags;
  // The shaders that use it. 0 stands for the fragment shader, or for all those of another kind of pass.
  VkShaderStageFlags shaders;
  // Set to promise that each pixel of the pass uses only the texels within `reach` of its own place in the image.
  VkBool32 has_reach;
  // That many texels. Filtering counts.
  uint16_t reach;
} FwUse;

// An axis-aligned box.
typedef struct FwBox {
  // Its lowest corner.
  float min[3];
  // Its highest corner.
  float max[3];
} FwBox;

// Where commands run.
typedef uint32_t FwQueue;
// The queue of `FwDeviceDesc::queue_family`.
#define FW_QUEUE_GRAPHICS 0
// The queue of `compute_queue_family`.
#define FW_QUEUE_COMPUTE 1
// The queue of `transfer_queue_family`.
#define FW_QUEUE_TRANSFER 2

// A pass that the host records itself. It is culled unless what it writes reaches an output.
typedef struct FwNativePass {
  // `sizeof(FwNativePass)`.
  size_t size;
  // For dumps and messages.
  const char *name;
  // What it records.
  FwPassKind kind;
  // When it runs.
  FwScope scope;
  // Every resource of the graph that it touches.
  const struct FwUse *uses;
  // How many.
  size_t use_count;
  // A box in world space outside which a graphics pass changes nothing, or null.
  const struct FwBox *bounds;
  // Bit n leaves camera n out.
  uint64_t skipped_cameras;
  // Set if it has effects that the graph cannot see, so that it is never culled.
  VkBool32 keep;
  // Called once for each camera that it runs for, on the thread that records its segment. With null, only its
  // attachments are cleared.
  FwRecordFn record;
  // Passed to it.
  void *user;
  // The queue that a compute or transfer pass asks for. If that was not lent, it runs on the graphics queue.
  FwQueue queue;
  // Set if a graphics pass draws only through `fw_split_pass`.
  VkBool32 secondary;
  // Bit n says that it is known to change nothing for camera n. The reference frame runs it all the same.
  uint64_t idle_cameras;
  // Bit n says that it has nothing to draw or dispatch for camera n.
  uint64_t empty_cameras;
  // Bit n says that it cannot run for camera n.
  uint64_t failed_cameras;
  // Set if each layer of a graphics pass's attachments is a view.
  VkBool32 multiview;
  // Pixels that are added to each side of the rectangle of its bounds.
  uint16_t margin;
  // Unless 0, its work on a pixel changes only that pixel of what it writes, so its scissor shrinks to what its readers
  // need. It works in squares of this many pixels a side. A compute pass then covers its scissor.
  uint16_t grain;
  // Set if the imports that it writes still hold its result from an earlier frame, so that it need not run.
  VkBool32 cached;
} FwNativePass;

// An import that the host uses at a cut. A state that names no stage stands for any use at all.
typedef struct FwCutUse {
  // `sizeof(FwCutUse)`.
  size_t size;
  // The import.
  FwResource resource;
  // Set if the host has held it all along, and fills it now. `give` then does not count.
  VkBool32 fills;
  // The state that the host gets it in.
  struct FwState give;
  // The state that it comes back in.
  struct FwState take;
} FwCutUse;

// A point at which recording stops for the host's own work. Nothing merges or moves across it.
typedef struct FwCut {
  // `sizeof(FwCut)`.
  size_t size;
  // For dumps and messages.
  const char *name;
  // When it comes.
  FwScope scope;
  // Bit n leaves camera n out.
  uint64_t skipped_cameras;
  // What the host uses there.
  const struct FwCutUse *uses;
  // How many.
  size_t use_count;
  // Given back in `FwProgress`.
  void *user;
} FwCut;

// What one pass cost for one camera.
typedef struct FwMeasurement {
  // `sizeof(FwMeasurement)`.
  size_t size;
  // The number of its frame.
  uint64_t frame;
  // Its place among the passes and cuts that the frame declared, from 0.
  size_t pass;
  // Its camera, or 0 if it ran once a frame.
  size_t camera;
  // Its time on the GPU, or -1 if that is not known.
  double gpu_milliseconds;
  // What `fw_pass_count_samples` counted, or -1.
  int64_t samples;
} FwMeasurement;

// Receives one measurement, which lasts for the callback.
typedef void (*FwMeasurementFn)(void *user, const struct FwMeasurement *measurement);

// A value of a timeline semaphore of the library's. Wait for it or signal it at `VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT`.
typedef struct FwSignal {
  // The semaphore.
  VkSemaphore semaphore;
  // The value.
  uint64_t value;
} FwSignal;

// A part of a frame for one command buffer. Submit a frame's segments in order. The last is on the graphics queue and
// follows all the others, so a fence on it covers the frame.
typedef struct FwSegment {
  // `sizeof(FwSegment)`.
  size_t size;
  // The queue to submit it to.
  FwQueue queue;
  // How many values its submission waits for.
  uint32_t wait_count;
  // Those values.
  struct FwSignal waits[4];
  // What its submission signals, unless the semaphore is null.
  struct FwSignal signal;
  // Set if it may be left out, if the host orders its own last and next uses of its imports itself.
  VkBool32 idle;
  // Set if a stop begins after it. The host's own work up to that stop then goes to the graphics queue, after this
  // segment and before that queue's next.
  VkBool32 precedes_stop;
  // That stop's camera, or that of the cut.
  size_t camera;
  // That stop's `FwPhase`.
  uint32_t phase;
  // Set if a cut of the host's own follows it. That work goes to the same place as a stop's.
  VkBool32 precedes_cut;
  // That cut's `user`.
  void *user;
} FwSegment;

// The call worked.
#define FW_OK 0

// A bad argument, a frame that cannot work, or a call out of order.
#define FW_ERROR_INVALID -1

// The device lacks a version, feature or extension, or the request is past its limits.
#define FW_ERROR_UNSUPPORTED -2

// A file, setting or value of the project is missing or wrong.
#define FW_ERROR_PROJECT -3

// Memory ran out. A later frame can succeed.
#define FW_ERROR_OUT_OF_MEMORY -4

// The device is lost. Destroy its renderers and executors, and release it.
#define FW_ERROR_DEVICE_LOST -5

// Another Vulkan call failed.
#define FW_ERROR_VULKAN -6

// The renderer or executor is inside another call, on this thread or another.
#define FW_ERROR_BUSY -7

// A bug in Framewright. The renderer or executor refuses all further calls but the one that destroys it.
#define FW_ERROR_PANIC -8

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Says what stands behind an import.
//
// Ownership: a handle of the host's stays the host's, and must live until this frame has finished.
// Threading: only inside the `declare` callback, on its thread.
FwResult fw_graph_bind(struct FwGraph *graph, const struct FwBind *given);

// A short form of `fw_graph_bind`, for an image that has the samples that were declared for it.
//
// Ownership: the image stays the host's, and must live until this frame has finished.
// Threading: only inside the `declare` callback, on its thread.
FwResult fw_graph_bind_image(struct FwGraph *graph,
                             FwResource resource,
                             size_t camera,
                             VkImage image,
                             VkImageUsageFlags usage,
                             uint64_t identity);

// A short form of `fw_graph_bind`, for the part of a buffer that starts at `offset`.
//
// Ownership: the buffer stays the host's, and must live until this frame has finished.
// Threading: only inside the `declare` callback, on its thread.
FwResult fw_graph_bind_buffer(struct FwGraph *graph,
                              FwResource resource,
                              size_t camera,
                              VkBuffer buffer,
                              uint64_t offset,
                              VkBufferUsageFlags usage);

// Gives the device address of a used buffer or acceleration structure. A host's buffer must have been made to have one.
//
// Ownership: nothing is kept.
// Threading: only inside the pass's `record` callback, on its thread.
FwResult fw_pass_address(const struct FwPassContext *pass, size_t used, VkDeviceAddress *address);

// Gives a view of a used image, of another type than the one in `FwBound`.
//
// Ownership: the view is the library's, and lasts until the frame has finished.
// Threading: only inside the pass's `record` callback, on its thread.
FwResult fw_pass_view_as(const struct FwPassContext *pass, size_t used, VkImageViewType view_type, VkImageView *view);

// Copies bytes to where this frame can read them as any kind of buffer. Set `range->size` first. `address` may be null.
//
// Ownership: the bytes are copied, and the range lasts until the frame has finished.
// Threading: only inside the pass's `record` callback, on its thread.
FwResult fw_pass_write(const struct FwPassContext *pass,
                       const void *bytes,
                       size_t count,
                       struct FwBound *range,
                       VkDeviceAddress *address);

// Copies one use of a transfer pass to another. A buffer holds an image mip after mip, packed tightly.
//
// Ownership: nothing is kept.
// Threading: only inside the pass's `record` callback, on its thread.
FwResult fw_pass_copy(const struct FwPassContext *pass, size_t from, size_t to);

// Averages the samples of one colour image of a transfer pass into another. `FW_USAGE_RESOLVE` is cheaper.
//
// Ownership: nothing is kept.
// Threading: only inside the pass's `record` callback, on its thread.
FwResult fw_pass_resolve(const struct FwPassContext *pass, size_t from, size_t to);

// Scales the area of one image of a transfer pass over that of another.
//
// Ownership: nothing is kept.
// Threading: only inside the pass's `record` callback, on its thread.
FwResult fw_pass_blit(const struct FwPassContext *pass, size_t from, size_t to, VkFilter filter);

// Counts the fragments that pass every test from here to the end of a graphics pass, if `FwOptions::count_pixels` is set.
//
// Ownership: nothing is kept.
// Threading: only inside the pass's `record` callback, on its thread.
FwResult fw_pass_count_samples(const struct FwPassContext *pass);

// Copies a rectangle between two images of a transfer pass, which have one format, to a place in the second.
//
// Ownership: nothing is kept.
// Threading: only inside the pass's `record` callback, on its thread.
FwResult fw_pass_copy_region(const struct FwPassContext *pass,
                             size_t from,
                             size_t to,
                             VkRect2D rectangle,
                             VkOffset2D place);

// Declares an image, a buffer or an acceleration structure.
//
// Ownership: `desc` is copied. The id lasts for this frame.
// Threading: only inside the `declare` callback, on its thread.
FwResult fw_graph_resource(struct FwGraph *graph, const struct FwResourceDesc *desc, FwResource *resource);

// Declares an image that outlives the frame, with last frame's contents beside this frame's. The library makes both and
// swaps them, and knows them again by their name and their camera's. `previous` can only be sampled and copied. It is
// the clear value on the first frame, with `reset` set, and after a frame that did not declare it alike.
//
// Ownership: `desc` is copied. The ids last for this frame.
// Threading: only inside the `declare` callback, on its thread.
FwResult fw_graph_history(struct FwGraph *graph,
                          const struct FwResourceDesc *desc,
                          VkBool32 reset,
                          FwResource *current,
                          FwResource *previous);

// Borrows a device. The library never submits to it, and waits for it only as `fw_device_release` says.
//
// Ownership: the caller releases `*device`. The Vulkan handles and `user` stay the host's, and must outlive it and
// its renderers and executors.
// Threading: any thread. The allocator is called from any thread that uses the device, one call at a time.
FwResult fw_device_borrow(const struct FwDeviceDesc *desc, struct FwDevice **device);

// Lets go of a device, or does nothing with null. All that the library made on it is destroyed once its renderers
// and executors are too. If a frame has not been finished or discarded by then, that call first waits with `vkDeviceWaitIdle`.
//
// Ownership: takes `device`.
// Threading: any thread, once no other call has `device` as an argument. If it has to wait, no other thread may be
// using a queue of the device.
FwResult fw_device_release(struct FwDevice *device);

// Gives how many Vulkan objects and how many bytes of memory the library holds on a device.
//
// Ownership: nothing is kept.
// Threading: any thread.
FwResult fw_device_footprint(const struct FwDevice *device, uint64_t *objects, uint64_t *bytes);

// Passes what the driver has compiled so far to `write`, to be saved for the next run.
//
// Ownership: nothing is kept.
// Threading: any thread.
FwResult fw_save_pipeline_cache(const struct FwDevice *device, FwWriteFn write, void *user);

// Adds saved bytes to the pipeline cache. Damaged ones and another driver's are ignored. `used` may be null.
//
// Ownership: the bytes are copied.
// Threading: any thread.
FwResult fw_load_pipeline_cache(const struct FwDevice *device, const void *bytes, size_t count, VkBool32 *used);

// Makes an executor.
//
// Ownership: the caller destroys `*executor`, which keeps the device borrowed.
// Threading: any thread.
FwResult fw_executor_create(const struct FwDevice *device, struct FwExecutor **executor);

// Destroys an executor, or does nothing with null. What frames in flight use stays until the device is released.
//
// Ownership: takes `executor`, unless it returns `FW_ERROR_BUSY`.
// Threading: any thread, once no other thread can call with `executor`.
FwResult fw_executor_destroy(struct FwExecutor *executor);

// Sets the options, from the next frame on.
//
// Ownership: they are copied.
// Threading: one thread at a time.
FwResult fw_executor_set_options(struct FwExecutor *executor, const struct FwOptions *options);

// Gives the executor's lasting images and buffers.
//
// Ownership: they last as long as the executor.
// Threading: any thread.
FwResult fw_executor_resources(struct FwExecutor *executor, const struct FwResources **resources);

// Has `declare` declare a frame, compiles it and gives it memory and a number. A frame that is still open is dropped.
//
// Ownership: the graph lasts for the callback.
// Threading: one thread at a time. `declare` runs on this one.
FwResult fw_executor_begin(struct FwExecutor *executor, FwDeclareFn declare, void *user, uint64_t *number);

// Records the open frame up to its next cut or its end, all for the graphics queue. `commands` is a primary command
// buffer that is recording, outside any render pass. Set `progress->size` first. After an error, submit none of the frame.
//
// With null for `commands`, it records nothing, and is refused unless all that it would record is idle.
//
// Ownership: `commands` stays the host's.
// Threading: one thread at a time. Record callbacks run on this one.
FwResult fw_executor_record(struct FwExecutor *executor,
                            VkCommandBuffer commands,
                            struct FwProgress *progress);

// Has `record` record all of the open frame, segment by segment, on whichever threads it likes. It is an error to leave
// out one that is not idle. After any error, submit none of the frame.
//
// Ownership: the segments last for the callback.
// Threading: one thread at a time. The callback runs on this one.
FwResult fw_executor_record_segments(struct FwExecutor *executor, FwSegmentsFn record, void *user);

// Like `fw_segments_view`, for the frame that was begun last.
//
// Ownership: the view is the library's.
// Threading: one thread at a time.
FwResult fw_executor_view(struct FwExecutor *executor,
                          FwResource resource,
                          size_t camera,
                          VkImageView *view,
                          uint64_t *edition);

// Says that the device has run this frame and the executor's earlier ones, as a fence or semaphore has shown. That makes
// their readbacks and measurements available.
//
// Ownership: frees what those frames held.
// Threading: one thread at a time.
FwResult fw_executor_finish_frame(struct FwExecutor *executor,
                                  uint64_t number);

// Says that none of the newest frame will be submitted, however much of it is recorded. The next frame repeats its
// uploads, and has the histories that it had.
//
// Ownership: nothing is kept.
// Threading: one thread at a time.
FwResult fw_executor_discard_frame(struct FwExecutor *executor);

// Says what to create an instance and a device with. Set `requirements->size` first.
//
// Ownership: nothing is kept.
// Threading: any thread.
FwResult fw_requirements(struct FwRequirements *requirements);

// Gives all that a physical device offers and Framewright can use, or fails naming what it lacks and Framewright
// needs. The instance must be of Vulkan 1.2 or later.
//
// Ownership: nothing is kept.
// Threading: any thread.
FwResult fw_supported_features(PFN_vkGetInstanceProcAddr get_instance_proc_addr,
                               VkInstance instance,
                               VkPhysicalDevice physical_device,
                               FwDeviceFeatures *features);

// Turns features on in the host's structs, and leaves the rest of them as they are. For a device of Vulkan 1.2, leave
// `v13` out of the chain.
//
// Ownership: nothing is kept.
// Threading: any thread.
FwResult fw_enable_features(FwDeviceFeatures features,
                            VkPhysicalDeviceFeatures *v10,
                            VkPhysicalDeviceVulkan12Features *v12,
                            VkPhysicalDeviceVulkan13Features *v13);

// Gives the extensions that `features` need, where `api_version` is the lower of the instance's and the physical
// device's. Set `extensions->size` first.
//
// Ownership: the names are the library's, for good.
// Threading: any thread.
FwResult fw_device_extensions(FwDeviceFeatures features, uint32_t api_version, struct FwExtensions *extensions);

// Gives what a device that is created from `info` has enabled, through whichever structs.
//
// Ownership: nothing is kept.
// Threading: any thread.
FwResult fw_enabled_features(const VkDeviceCreateInfo *info, FwDeviceFeatures *features);

// Adds a camera to an executor's frame. They are numbered from 0. A renderer's come from `fw_set_cameras`.
//
// Ownership: `camera` is copied.
// Threading: only inside the `declare` callback, on its thread.
FwResult fw_graph_camera(struct FwGraph *graph, const struct FwGraphCamera *camera);

// Sets how much of a camera's size its dynamic images have this frame. That needs no new plan and no allocation.
// Frame-wide images follow camera 0.
//
// Ownership: nothing is kept.
// Threading: only inside the `declare` callback, on its thread.
FwResult fw_graph_render_size(struct FwGraph *graph, size_t camera, uint32_t width, uint32_t height);

// Makes an image of a fixed size, filled with its clear value. It can be sampled and copied; `usage` adds to that.
//
// Ownership: the caller destroys `*image`, or it goes with its owner.
// Threading: one thread at a time, counting the calls on their owner.
FwResult fw_image_create(const struct FwResources *resources,
                         const struct FwResourceDesc *desc,
                         VkImageUsageFlags usage,
                         FwImage *image);

// Replaces all of a colour image: mip after mip, each with all its layers, packed tightly.
//
// Ownership: the bytes are copied.
// Threading: one thread at a time, counting the calls on their owner.
FwResult fw_image_upload(const struct FwResources *resources, FwImage image, const void *bytes, size_t count);

// Fills an image with the four words of a `VkClearValue`.
//
// Ownership: nothing is kept.
// Threading: one thread at a time, counting the calls on their owner.
FwResult fw_image_clear(const struct FwResources *resources, FwImage image, const uint32_t *words);

// Gives a view of all of an image, to sample without the graph's knowledge in a frame in which no pass writes it. Its
// layout is `SHADER_READ_ONLY_OPTIMAL`, or `DEPTH_STENCIL_READ_ONLY_OPTIMAL` for depth.
//
// Ownership: the view lasts as long as the image.
// Threading: one thread at a time, counting the calls on their owner.
FwResult fw_image_view(const struct FwResources *resources,
                       FwImage image,
                       VkImageViewType view_type,
                       VkImageView *view);

// Destroys an image once no frame in flight can use it. One that is gone already is ignored.
//
// Ownership: takes `image`.
// Threading: one thread at a time, counting the calls on their owner.
FwResult fw_image_destroy(const struct FwResources *resources, FwImage image);

// Makes a buffer of zeros, for any use.
//
// Ownership: the caller destroys `*buffer`, or it goes with its owner.
// Threading: one thread at a time, counting the calls on their owner.
FwResult fw_buffer_create(const struct FwResources *resources, const char *name, uint64_t bytes, FwBuffer *buffer);

// Replaces part of a buffer.
//
// Ownership: the bytes are copied.
// Threading: one thread at a time, counting the calls on their owner.
FwResult fw_buffer_write(const struct FwResources *resources,
                         FwBuffer buffer,
                         uint64_t offset,
                         const void *bytes,
                         size_t count);

// Fills a buffer with one word.
//
// Ownership: nothing is kept.
// Threading: one thread at a time, counting the calls on their owner.
FwResult fw_buffer_fill(const struct FwResources *resources, FwBuffer buffer, uint32_t word);

// Gives all of a buffer, to read without the graph's knowledge in a frame in which no pass writes it. Set `range->size`
// first. `address` may be null.
//
// Ownership: the handle lasts as long as the buffer.
// Threading: one thread at a time, counting the calls on their owner.
FwResult fw_buffer_range(const struct FwResources *resources,
                         FwBuffer buffer,
                         struct FwBound *range,
                         VkDeviceAddress *address);

// Destroys a buffer once no frame in flight can use it. One that is gone already is ignored.
//
// Ownership: takes `buffer`.
// Threading: one thread at a time, counting the calls on their owner.
FwResult fw_buffer_destroy(const struct FwResources *resources, FwBuffer buffer);

// Makes a buffer for the CPU to read. Bind it to an import, and have a pass write all of it: each frame gets its own copy.
//
// Ownership: the caller destroys `*readback`, or it goes with its owner.
// Threading: one thread at a time, counting the calls on their owner.
FwResult fw_readback_create(const struct FwResources *resources,
                            const char *name,
                            uint64_t bytes,
                            FwReadback *readback);

// Gives the number of the newest finished frame that wrote a readback, and passes what it wrote to `write`. If there is
// none yet, the number is 0. It never waits.
//
// Ownership: nothing is kept.
// Threading: one thread at a time, counting the calls on their owner. `write` runs on this one.
FwResult fw_readback_read(const struct FwResources *resources,
                          FwReadback readback,
                          uint64_t *frame,
                          FwWriteFn write,
                          void *user);

// Destroys a readback once no frame in flight can use it. One that is gone already is ignored.
//
// Ownership: takes `readback`.
// Threading: one thread at a time, counting the calls on their owner.
FwResult fw_readback_destroy(const struct FwResources *resources, FwReadback readback);

// Draws a `secondary` pass in up to 64 parts, in the order of their numbers. Each gets a secondary command buffer of
// the library's.
//
// Ownership: the parts last for the callback.
// Threading: only inside the pass's `record` callback, on its thread.
FwResult fw_split_pass(const struct FwPassContext *pass, size_t count, FwPartsFn record, void *user);

// Has `record` record one part. Its command buffer has the pass's viewport and scissor set, and nothing bound.
//
// Ownership: nothing is kept.
// Threading: any thread, while the callback of `fw_split_pass` runs. `record` runs on this one.
FwResult fw_record_part(const struct FwParts *parts, size_t index, FwRecordFn record, void *user);

// Adds a native pass, after the passes and phases that are declared so far.
//
// Ownership: `pass` is copied. Its `user` must live until the frame is recorded.
// Threading: only inside the `declare` callback, on its thread.
FwResult fw_graph_pass(struct FwGraph *graph, const struct FwNativePass *pass);

// Adds a cut, after the passes and phases that are declared so far.
//
// Ownership: `cut` is copied.
// Threading: only inside the `declare` callback, on its thread.
FwResult fw_graph_cut(struct FwGraph *graph, const struct FwCut *cut);

// Says whether a pass of the frame that was begun last runs for a camera: "ran", "filtered", "offscreen", "idle",
// "empty", "unused", "cached" or "failed". Passes and cuts are numbered from 0, in the order declared.
//
// Ownership: the text is the library's, for good.
// Threading: one thread at a time.
FwResult fw_executor_status(struct FwExecutor *executor, size_t pass, size_t camera, const char **status);

// Visits what the newest finished frame measured, as `FwOptions` asked. It never waits.
//
// Ownership: nothing is kept.
// Threading: one thread at a time. `visit` runs on this one.
FwResult fw_executor_visit_measurements(struct FwExecutor *executor, FwMeasurementFn visit, void *user);

// Passes the dump of the frame that was begun last to `write`, as JSON with no terminating zero.
//
// Ownership: nothing is kept.
// Threading: one thread at a time. `write` runs on this one.
FwResult fw_executor_dump(struct FwExecutor *executor, FwWriteFn write, void *user);

// Why the last call that failed on this thread did. It is empty before the first.
//
// Ownership: the library's, until another call fails on this thread.
// Threading: any thread. Each has its own.
const char *fw_last_error(void);

// The library's version, such as "0.1.0".
//
// Ownership: the library's, for good.
// Threading: any thread.
const char *fw_version(void);

// Describes one segment. Set `segment->size` first.
//
// Ownership: the semaphores stay the library's, and last until the frame has finished.
// Threading: any thread, while the `FwSegmentsFn` runs.
FwResult fw_segment(const struct FwSegments *segments, size_t index, struct FwSegment *segment);

// Records one segment, once. `commands` is a primary command buffer for its queue that is recording, outside any
// render pass.
//
// Ownership: `commands` stays the host's.
// Threading: any thread, while the `FwSegmentsFn` runs. No other may be using the pool of
// `commands`. Record callbacks run on this one.
FwResult fw_record_segment(const struct FwSegments *segments, size_t index, VkCommandBuffer commands);

// Records each segment into the command buffer at its index, as `fw_record_segment` does.
//
// Ownership: `commands` stay the host's.
// Threading: any thread, while the `FwSegmentsFn` runs. If a renderer's `recording_threads` is above 1,
// segments and record callbacks run on its threads, and no two of `commands` may share a pool.
FwResult fw_record_all_segments(const struct FwSegments *segments, const VkCommandBuffer *commands, size_t count);

// Gives a view of all of an image, for a descriptor array, or null if no pass that runs samples or stores to it. It serves
// every pass of this frame. A transient's is the same in later frames, until `edition` changes. That may be null.
//
// Ownership: the view is the library's.
// Threading: any thread, while the `FwSegmentsFn` runs.
FwResult fw_segments_view(const struct FwSegments *segments,
                          FwResource resource,
                          size_t camera,
                          VkImageView *view,
                          uint64_t *edition);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* FRAMEWRIGHT_NATIVE_H */
