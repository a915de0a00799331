// Framewright's C interface. docs/embedding.md is the guide.
//
// - A call that fails returns an FW_ERROR_ code, and fw_last_error says why. A refused argument changes nothing.
// - Set a struct's `size` to its sizeof, and zero what you do not use. Later versions only add fields at the end.
// - Pointers must be valid. Null is refused, unless a comment allows it or it is an array of no elements.
// - Text is UTF-8 with a terminating zero. Matrices are column by column. Ids are never 0, which means none.
// - Callbacks must not throw or longjmp. They run in the default floating-point mode, and on a stack of the library's
//   if the caller's has less than 1.5 MiB left.
// - A frame is open from fw_begin_frame until it is recorded to its end or discarded. A call that is for "between
//   frames" then returns FW_ERROR_INVALID. Any other change applies from the next frame.
// - "One thread at a time" counts all calls on one renderer. A call that overlaps another, or that comes from one of
//   that renderer's callbacks, returns FW_ERROR_BUSY.

#ifndef FRAMEWRIGHT_H
#define FRAMEWRIGHT_H

// Generated from the Rust sources by cbindgen. To refresh it: UPDATE_HEADER=1 ./x test --test c_api

#include <stddef.h>
#include <stdint.h>
#include <vulkan/vulkan_core.h>

// A borrowed Vulkan device.
typedef struct FwDevice FwDevice;

// A frame while it is being declared.
typedef struct FwGraph FwGraph;

// The parts of a pass. Threads can share it.
typedef struct FwParts FwParts;

// A project's features, and the host's scene that they run over.
typedef struct FwRenderer FwRenderer;

// The segments of the frame that is being recorded. Threads can share it.
typedef struct FwSegments FwSegments;

// `FW_OK`, or one of the `FW_ERROR_` codes.
typedef int32_t FwResult;

// A feature of one renderer.
typedef uint32_t FwFeature;

// A material of one renderer.
typedef uint32_t FwMaterial;

// A texture of one renderer.
typedef uint32_t FwTexture;

// A flat texture or a cube, from texels in memory.
typedef struct FwTextureDesc {
  // `sizeof(FwTextureDesc)`.
  size_t size;
  // For messages and debuggers.
  const char *name;
  // Of each texel.
  VkFormat format;
  // Of mip 0.
  uint32_t width;
  // Of mip 0.
  uint32_t height;
  // Set for six faces, in Vulkan's order.
  VkBool32 cube;
  // How many mips `texels` holds. With 0 it holds one, and the rest are made from it.
  uint32_t mips;
  // Mip after mip, each with all its faces, packed tightly.
  const void *texels;
  // Their size.
  size_t texel_bytes;
} FwTextureDesc;

// One of the `@scene.*` images. The environment is set with `fw_set_environment`.
typedef uint32_t FwChannel;
#define FW_CHANNEL_DEPTH 0
#define FW_CHANNEL_NORMAL 1
#define FW_CHANNEL_MATERIAL 2
#define FW_CHANNEL_EMISSIVE 3
#define FW_CHANNEL_MOTION 4
#define FW_CHANNEL_ENTITY 5
#define FW_CHANNEL_OCCLUSION 6
#define FW_CHANNEL_SHADED 7
#define FW_CHANNEL_DISPLAY 8

// A point in the host's frame at which features' passes run.
typedef uint32_t FwPhase;
#define FW_PHASE_BEFORE_SCENE 0
#define FW_PHASE_AFTER_GBUFFER 1
#define FW_PHASE_AFTER_OPAQUE 2
#define FW_PHASE_AFTER_LIGHTING 3
#define FW_PHASE_AFTER_TRANSPARENT 4
#define FW_PHASE_AFTER_TONEMAP 5

// How an image or buffer was last used, or will be used next.
typedef struct FwState {
  // The stages that use it.
  VkPipelineStageFlags2 stages;
  // What they do with it.
  VkAccessFlags2 access;
  // An image's layout.
  VkImageLayout layout;
} FwState;

// The states in which a channel is handed over and returned.
typedef struct FwHandover {
  // They hold from this phase on, until a later handover's.
  FwPhase phase;
  // How the host used the image last.
  struct FwState entry;
  // How the host will use it next.
  struct FwState exit;
} FwHandover;

// A channel that the host has.
typedef struct FwChannelDesc {
  // `sizeof(FwChannelDesc)`.
  size_t size;
  // Which.
  FwChannel channel;
  // Any format that shaders read as they do the built-in host's: floats, integers or depth.
  VkFormat format;
  // Set if the graph owns it, and passes in the graph fill it. Otherwise each camera gives an image for it.
  VkBool32 transient;
  // The layout in which those images are handed over and returned. The host needs no barrier on either side.
  VkImageLayout layout;
  // In place of `layout`: exact states, in frame order. The first also holds for the phases before it.
  const struct FwHandover *handovers;
  // How many.
  size_t handover_count;
} FwChannelDesc;

// A host's image behind one camera's channel. Its first mip and layer are used.
typedef struct FwChannelImage {
  // `sizeof(FwChannelImage)`.
  size_t size;
  // Which channel.
  FwChannel channel;
  // A 2D image in the channel's format.
  VkImage image;
  // What it was created with.
  VkImageUsageFlags usage;
  // What it was created with; 0 stands for one. More than one is refused.
  VkSampleCountFlags samples;
  // Any number that differs between two images that get the same handle. With 0, views are made again each frame.
  uint64_t identity;
  // Of the image; 0 stands for the camera's. A larger image needs both transfer usages.
  uint32_t width;
  // Of the image; 0 stands for the camera's.
  uint32_t height;
  // The left edge of the camera's viewport in it.
  uint32_t x;
  // The top edge.
  uint32_t y;
  // Set if it has `VK_SHARING_MODE_CONCURRENT` among the queues that were lent.
  VkBool32 concurrent;
} FwChannelImage;

// A point of view that every pass runs for.
typedef struct FwCamera {
  // `sizeof(FwCamera)`.
  size_t size;
  // It carries the camera's history from frame to frame. No two are alike.
  const char *name;
  // Of its viewport, in pixels.
  uint32_t width;
  // Of its viewport, in pixels.
  uint32_t height;
  // World to view space, which looks down -Z.
  float view[16];
  // View to clip space, without jitter. Depth runs from 0 to 1, the same way for every camera.
  float proj[16];
  // Set if Y is up in clip space, as for a viewport of negative height. In Vulkan's own it is down.
  VkBool32 y_up;
  // How far right and down the host shifts the picture, in pixels.
  float jitter[2];
  // In place of `jitter`: follow what features ask for. `fw_camera_state` then gives the matrix to draw with.
  VkBool32 features_jitter;
  // One for each channel that is not transient.
  const struct FwChannelImage *images;
  // How many.
  size_t image_count;
} FwCamera;

// What features draw a camera with this frame.
typedef struct FwCameraState {
  // `sizeof(FwCameraState)`.
  size_t size;
  // World to clip space, with jitter, and with Y as `FwCamera::y_up` had it.
  float view_proj[16];
  // In pixels, right and down.
  float jitter[2];
} FwCameraState;

// A set of Vulkan features and device extensions. Combine sets with `|` and `&`.
typedef uint32_t FwDeviceFeatures;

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
} FwDeviceDesc;

// Receives some bytes, all in one call. They last for the callback.
typedef void (*FwWriteFn)(void *user, const void *bytes, size_t count);

// Adds the host's resources and native passes to a frame with the `fw_graph_` calls. Returning `VK_FALSE` fails it.
typedef VkBool32 (*FwDeclareFn)(void *user, struct FwGraph *graph);

// One frame.
typedef struct FwFrame {
  // `sizeof(FwFrame)`.
  size_t size;
  // `ctx.frame`, from 0.
  uint64_t index;
  // Seconds since frame 0.
  double time;
  // Seconds since the frame before.
  double delta;
  // Null if the host has no native passes.
  FwDeclareFn declare;
  // Passed to it.
  void *user;
} FwFrame;

// An image or buffer of one frame.
typedef uint32_t FwResource;

// An image or a buffer that native passes use. It is transient, and shares memory, unless it is imported.
typedef struct FwResourceDesc {
  // `sizeof(FwResourceDesc)`.
  size_t size;
  // For dumps and messages.
  const char *name;
  // An image's format. Leave it undefined for a buffer.
  VkFormat format;
  // A buffer's size.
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
  // Set if it is the host's, and bound with `fw_graph_bind_image` or `fw_graph_bind_buffer`. It is then an output.
  VkBool32 imported;
  // How the host used an import last. An image in the undefined layout starts as `clear`.
  struct FwState entry;
  // How the host will use it next.
  struct FwState exit;
  // Set if an imported image has `VK_SHARING_MODE_CONCURRENT` among the queues that were lent.
  VkBool32 concurrent;
} FwResourceDesc;

// The commands that a native pass records.
typedef uint32_t FwPassKind;
// Draws.
#define FW_PASS_KIND_GRAPHICS 0
// Dispatches.
#define FW_PASS_KIND_COMPUTE 1
// Copies, blits and clears.
#define FW_PASS_KIND_TRANSFER 2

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
  // The first layer.
  uint16_t layer;
  // How many. 0 stands for one of an attachment, and otherwise all.
  uint16_t layers;
} FwUse;

// An axis-aligned box.
typedef struct FwBox {
  // Its lowest corner.
  float min[3];
  // Its highest corner.
  float max[3];
} FwBox;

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
  // For `fw_split_pass`.
  void *library;
} FwPassContext;

// Records a native pass with the host's own pipelines. Returning `VK_FALSE` fails the frame.
typedef VkBool32 (*FwRecordFn)(void *user, const struct FwPassContext *pass);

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
  // Called once for each camera that it runs for, on the thread that records its segment. With null, only its attachments are cleared.
  FwRecordFn record;
  // Passed to it.
  void *user;
  // The queue that a compute or transfer pass asks for. If that was not lent, it runs on the graphics queue.
  FwQueue queue;
  // Set if a graphics pass draws only through `fw_split_pass`.
  VkBool32 secondary;
} FwNativePass;

// One vertex attribute in a host's buffer.
typedef struct FwVertexStream {
  // A buffer with vertex usage, or null if the mesh lacks this attribute.
  VkBuffer buffer;
  // Of the first vertex's attribute, in bytes.
  uint64_t offset;
  // From one vertex to the next, in bytes.
  uint32_t stride;
  // Any float, normalised or scaled format.
  VkFormat format;
} FwVertexStream;

// What a list of vertices makes.
typedef uint32_t FwTopology;
#define FW_TOPOLOGY_TRIANGLES 0
#define FW_TOPOLOGY_LINES 1
#define FW_TOPOLOGY_POINTS 2

// A mesh in a host's buffers, interleaved or not. Front faces wind anticlockwise in a right-handed world.
typedef struct FwHostMesh {
  // `sizeof(FwHostMesh)`.
  size_t size;
  // In object space. It is the only attribute that a mesh must have.
  struct FwVertexStream positions;
  // In object space.
  struct FwVertexStream normals;
  // In object space, with the sign of the bitangent last.
  struct FwVertexStream tangents;
  // The first set of texture coordinates.
  struct FwVertexStream uvs;
  // The second set.
  struct FwVertexStream uvs1;
  // Linear colours.
  struct FwVertexStream colors;
  // The positions a frame ago, for a mesh that deforms.
  struct FwVertexStream previous_positions;
  // A buffer with index usage, or null to draw the vertices in order.
  VkBuffer index_buffer;
  // Of the first index, in bytes.
  uint64_t index_offset;
  // 16 or 32 bits.
  VkIndexType index_type;
  // How many indices are drawn, or else vertices.
  uint32_t count;
  // What they make.
  FwTopology topology;
  // A box around it in object space. With null it is never culled.
  const struct FwBox *bounds;
} FwHostMesh;

// A mesh of one renderer.
typedef uint64_t FwMesh;

// A mesh in memory. Each array but the positions may be null. The attributes are those of `FwHostMesh`.
typedef struct FwMeshData {
  // `sizeof(FwMeshData)`.
  size_t size;
  // How many vertices each attribute has.
  size_t vertex_count;
  // 3 floats each.
  const float *positions;
  // 3 floats each.
  const float *normals;
  // 4 floats each.
  const float *tangents;
  // 2 floats each.
  const float *uvs;
  // 2 floats each.
  const float *uvs1;
  // 4 floats each.
  const float *colors;
  // 3 floats each.
  const float *previous_positions;
  // With none, the vertices are drawn in order.
  const uint32_t *indices;
  // How many.
  size_t index_count;
  // What they make.
  FwTopology topology;
} FwMeshData;

// Has `fw_record_part` called once for each part, and returns once all are recorded. Returning `VK_FALSE` fails.
typedef VkBool32 (*FwPartsFn)(void *user, const struct FwParts *parts);

// An error or a warning about the project. Its pointers last for the callback.
typedef struct FwDiagnostic {
  // `sizeof(FwDiagnostic)`.
  size_t size;
  // Unset for a warning.
  VkBool32 is_error;
  // Its kind, such as "shader-error".
  const char *code;
  // What is wrong, and what would work.
  const char *message;
  // The path from the project's root, or "".
  const char *file;
  // From 1, or 0 for the whole file.
  uint32_t line;
  // From 1, or 0 for the whole line.
  uint32_t column;
  // All of that as one line for a log.
  const char *text;
} FwDiagnostic;

// Receives each diagnostic once.
typedef void (*FwDiagnosticFn)(void *user, const struct FwDiagnostic *diagnostic);

// Receives a line that a script printed, without its line break. It lasts for the callback.
typedef void (*FwPrintFn)(void *user, const char *line);

// What a renderer is made from. A limit of 0 keeps its default.
typedef struct FwRendererDesc {
  // `sizeof(FwRendererDesc)`.
  size_t size;
  // With null, frames are checked and compiled but cannot be recorded.
  const struct FwDevice *device;
  // The project's root. With null, it has only the files of `fw_insert_file`.
  const char *folder;
  // With null, diagnostics go to standard error.
  FwDiagnosticFn on_diagnostic;
  // With null, scripts print to standard output.
  FwPrintFn on_print;
  // Passed to both.
  void *user;
  // The CPU time that one hook may take.
  uint32_t hook_milliseconds;
  // The passes that one feature may enqueue in a frame.
  size_t feature_passes;
  // The memory of one feature's Luau VM.
  size_t feature_vm_bytes;
  // The GPU memory of one feature.
  uint64_t feature_gpu_bytes;
  // The longest side of a camera, target or texture.
  uint32_t image_side;
  // The most threads that the renderer may start: one to time hooks, and the rest to work in parallel. If it points
  // at 0, all work is done on the calling thread. With null, there is a worker for each processor.
  const uint32_t *threads;
} FwRendererDesc;

// How frames are compiled and measured. None of it changes a pixel.
typedef struct FwOptions {
  // `sizeof(FwOptions)`.
  size_t size;
  // Times each pass on the GPU, for `fw_visit_timed_passes`.
  VkBool32 time_passes;
  // Counts the pixels of the host's shader passes too. Features' are always counted.
  VkBool32 count_pixels;
  // Draws the plain frame, with no skipping, aliasing or reordering.
  VkBool32 reference;
  // Fills dead memory with garbage, to expose a false promise to overwrite.
  VkBool32 poison;
  // Unless 0, the seed of a random legal schedule, to expose a use that was not declared.
  uint64_t shuffle;
  // Splits each frame into segments for this many threads to record.
  size_t recording_threads;
} FwOptions;

// One of the driver's figures for a shader.
typedef struct FwStatistic {
  // The driver's name for it, such as "Scratch size".
  const char *name;
  // Its value.
  double value;
} FwStatistic;

// One pass for one camera. Its pointers last for the callback.
typedef struct FwPassReport {
  // `sizeof(FwPassReport)`.
  size_t size;
  // The number of its frame, or 0 if that is not recorded.
  uint64_t frame;
  // Its name.
  const char *name;
  // Its feature's name, or "" for the host's.
  const char *feature;
  // Its camera, or -1 if it runs once a frame.
  int32_t camera;
  // "ran", "filtered", "offscreen", "idle", "empty", "unused" or "failed".
  const char *status;
  // The scissor's area, the samples drawn or the invocations; 0 if it was skipped or is not counted yet.
  uint64_t shaded;
  // Its time on the GPU, or -1 if that is not known.
  double gpu_milliseconds;
  // The driver's figures for its fragment or compute shader. There are none unless the device has
  // `pipelineExecutableInfo` enabled.
  const struct FwStatistic *statistics;
  // How many there are.
  size_t statistic_count;
} FwPassReport;

// Receives one pass.
typedef void (*FwPassFn)(void *user, const struct FwPassReport *pass);

// Records a frame's `count` segments, and returns once all are recorded. Returning `VK_FALSE` fails the frame.
typedef VkBool32 (*FwSegmentsFn)(void *user, const struct FwSegments *segments, size_t count);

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
  // Set if it may be left out, on the terms of `fw_skip_idle_phase`.
  VkBool32 idle;
  // Set if a stop begins after it. The host's own work up to that stop then goes to the graphics queue, after this
  // segment and before that queue's next.
  VkBool32 precedes_stop;
  // That stop's camera.
  size_t camera;
  // That stop's phase.
  FwPhase phase;
} FwSegment;

// The shadow that lit surfaces receive from one directional light.
typedef struct FwShadow {
  // `sizeof(FwShadow)`.
  size_t size;
  // An index into the lights.
  uint32_t light;
  // World to the light's view space. A shader pass with `fromLight: true` draws with it.
  float view[16];
  // An orthographic projection, whose depth runs as the cameras' does.
  float proj[16];
  // As in `FwCamera`.
  VkBool32 y_up;
  // The name of a depth target of `fw_set_shader_passes`.
  const char *map;
} FwShadow;

// One mesh in one place.
typedef struct FwObject {
  // `sizeof(FwObject)`.
  size_t size;
  // Its shape.
  FwMesh mesh;
  // Object to world space.
  float transform[16];
  // The same, a frame ago. All zeros stand for an object that has not moved.
  float previous_transform[16];
  // Its owner, as in `fw_name_entity` and `@scene.entity`, or 0.
  uint32_t entity;
  // Puts it in `@geometry.transparent`, as a material that blends also does.
  VkBool32 transparent;
  // What the host's shader passes draw it with, or 0. Features' passes bring their own.
  FwMaterial material;
} FwObject;

// The shape of a light.
typedef uint32_t FwLightKind;
#define FW_LIGHT_KIND_DIRECTIONAL 0
#define FW_LIGHT_KIND_POINT 1
#define FW_LIGHT_KIND_SPOT 2

// One of `@frame.lights`, in the units of `KHR_lights_punctual`.
typedef struct FwLight {
  // `sizeof(FwLight)`.
  size_t size;
  // Its shape.
  FwLightKind kind;
  // Of a point or spot light.
  float position[3];
  // The way that a directional or spot light shines.
  float direction[3];
  // Linear.
  float color[3];
  // Lux for a directional light, else candela.
  float intensity;
  // Where a point or spot light ends, or 0 for nowhere.
  float range;
  // Where a spot light starts to fade, in radians from its axis.
  float inner_angle;
  // Where it has faded.
  float outer_angle;
} FwLight;

// `@scene.environment`, a cube whose mips are blurred for rising roughness, and the diffuse ambient light.
typedef struct FwEnvironment {
  // `sizeof(FwEnvironment)`.
  size_t size;
  // A cube from `fw_texture_create`. With neither this nor `view` the environment is black.
  FwTexture texture;
  // A cube view of the host's own filterable float image, which rests in `SHADER_READ_ONLY_OPTIMAL`.
  VkImageView view;
  // How many mips that view has.
  uint32_t view_mips;
  // Ambient light that is the same from every side.
  float ambient[3];
  // Added to it: irradiance over pi, as the nine real spherical harmonics of bands 0 to 2, in RGB.
  float irradiance[9][3];
} FwEnvironment;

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

// The device is lost. Destroy its renderers and release it.
#define FW_ERROR_DEVICE_LOST -5

// Another Vulkan call failed.
#define FW_ERROR_VULKAN -6

// The renderer is inside another call, on this thread or another.
#define FW_ERROR_BUSY -7

// A bug in Framewright. The renderer refuses all further calls but `fw_renderer_destroy`.
#define FW_ERROR_PANIC -8

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Adds or replaces a file of the project, which hides any on disk, and reloads what depends on it.
//
// Ownership: the bytes are copied.
// Threading: one thread at a time.
FwResult fw_insert_file(struct FwRenderer *renderer, const char *path, const void *bytes, size_t count);

// Reloads what depends on a file or folder, for a host that watches files itself.
//
// Ownership: nothing is kept.
// Threading: one thread at a time.
FwResult fw_reload_path(struct FwRenderer *renderer, const char *path);

// Reloads whatever was saved since the last call. It never waits. `reloaded` may be null.
//
// The first call starts watching, which takes one more thread. A renderer that may start none refuses it.
//
// Ownership: nothing is kept.
// Threading: one thread at a time.
FwResult fw_hot_reload(struct FwRenderer *renderer, VkBool32 *reloaded);

// Brings a feature up, or adopts it if it is live. `name` is its folder from the project's root, without
// ".renderFeature". `settings` is a YAML or JSON map such as "{ width: 3 }". It and `feature` may be null.
//
// Ownership: the renderer's, until `fw_feature_destroy`.
// Threading: one thread at a time.
FwResult fw_feature_create(struct FwRenderer *renderer, const char *name, const char *settings, FwFeature *feature);

// Changes the settings that a YAML or JSON map names: all of them or, on an error, none.
//
// Ownership: nothing is kept.
// Threading: one thread at a time.
FwResult fw_feature_configure(struct FwRenderer *renderer, FwFeature feature, const char *settings);

// Takes a feature down. Its `teardown` runs in the next frame.
//
// Ownership: frees all that the feature made.
// Threading: one thread at a time.
FwResult fw_feature_destroy(struct FwRenderer *renderer, FwFeature feature);

// Finds the material with this key, or loads the asset with this identity.
//
// Ownership: the renderer's.
// Threading: one thread at a time.
FwResult fw_material_load(struct FwRenderer *renderer, const char *name, FwMaterial *material);

// Creates a material from the text of a mat.yaml, or replaces the one with this key.
//
// Ownership: the renderer's, until `fw_material_destroy`.
// Threading: one thread at a time.
FwResult fw_material_create(struct FwRenderer *renderer, const char *key, const char *yaml, FwMaterial *material);

// Sets a property to one number, or to a list of them. If nothing reads it, a warning is reported.
//
// Ownership: the numbers are copied.
// Threading: one thread at a time.
FwResult fw_material_set_property(struct FwRenderer *renderer,
                                  FwMaterial material,
                                  const char *name,
                                  const float *numbers,
                                  size_t count);

// Binds a texture, or with 0 unbinds it. If the shader has no such slot, a warning is reported.
//
// Ownership: a texture from a file stays while it is bound. Any other reads white once it is released.
// Threading: one thread at a time.
FwResult fw_material_set_texture(struct FwRenderer *renderer, FwMaterial material, const char *slot, FwTexture texture);

// Destroys a material. An asset goes back to what its file says.
//
// Ownership: frees it.
// Threading: one thread at a time.
FwResult fw_material_destroy(struct FwRenderer *renderer, FwMaterial material);

// Loads a PNG, JPEG, HDR or EXR file of the project.
//
// Ownership: the renderer's, until `fw_texture_release`.
// Threading: one thread at a time.
FwResult fw_texture_load(struct FwRenderer *renderer, const char *path, FwTexture *texture);

// Makes a texture from texels. They are uploaded in the first frame that uses it.
//
// Ownership: the texels are copied. It is the renderer's, until `fw_texture_release`.
// Threading: one thread at a time.
FwResult fw_texture_create(struct FwRenderer *renderer, const struct FwTextureDesc *desc, FwTexture *texture);

// Undoes one `fw_texture_load` or `fw_texture_create`.
//
// Ownership: frees it once no frame in flight uses it.
// Threading: one thread at a time.
FwResult fw_texture_release(struct FwRenderer *renderer, FwTexture texture);

// Says which channels the host has, and the phases for which it calls `fw_record_phase`. The passes of any other
// phase run at the next stop, or else the last. With no stops, `fw_record` records the whole frame.
//
// Ownership: everything is copied.
// Threading: one thread at a time, between frames.
FwResult fw_set_channels(struct FwRenderer *renderer,
                         const struct FwChannelDesc *channels,
                         size_t channel_count,
                         const FwPhase *stops,
                         size_t stop_count);

// Replaces the cameras, which are drawn in this order.
//
// Ownership: everything is copied. The images stay the host's, and must live until every frame that was begun with
// them has finished.
// Threading: one thread at a time, between frames.
FwResult fw_set_cameras(struct FwRenderer *renderer, const struct FwCamera *cameras, size_t count);

// Gives a camera's matrix and jitter for the frame that was begun last. Set `state->size` first.
//
// Ownership: nothing is kept.
// Threading: one thread at a time.
FwResult fw_camera_state(struct FwRenderer *renderer, size_t camera, struct FwCameraState *state);

// Makes the next frame this camera's first, as after a cut: its history is clear, and it has not moved.
//
// Ownership: nothing is kept.
// Threading: one thread at a time.
FwResult fw_reset_history(struct FwRenderer *renderer, const char *camera);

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

// Borrows a device. The library never submits to it, and waits for it only as `fw_device_release` says.
//
// Ownership: the caller releases `*device`. The Vulkan handles and `user` stay the host's, and must outlive it and
// its renderers.
// Threading: any thread. The allocator is called from any thread that uses the device, one call at a time.
FwResult fw_device_borrow(const struct FwDeviceDesc *desc, struct FwDevice **device);

// Lets go of a device, or does nothing with null. All that the library made on it is destroyed once its renderers
// are too. If a frame has not been finished or discarded by then, that call first waits with `vkDeviceWaitIdle`.
//
// Ownership: takes `device`.
// Threading: any thread, once no other call has `device` as an argument. If it has to wait, no other thread may be
// using a queue of the device.
FwResult fw_device_release(struct FwDevice *device);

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

// Runs every feature's hooks, and compiles their passes with the host's. A mistake in a feature is a diagnostic, and
// does not fail the frame.
//
// Ownership: `frame` is not kept, and the graph lasts for the callback.
// Threading: one thread at a time. Hooks may run on the library's own threads; callbacks run on this one.
FwResult fw_begin_frame(struct FwRenderer *renderer, const struct FwFrame *frame);

// Records one stop for one camera. Call it for every stop of the first camera in frame order, then of the second,
// and so on. A call out of order is refused and changes nothing. After any other error, submit none of the frame.
//
// `commands` is a primary command buffer that is recording, outside any render pass. Its bound pipelines, descriptors
// and dynamic state are undefined afterwards. A frame's command buffers run in the order recorded, on one queue.
//
// Ownership: `commands` stays the host's.
// Threading: one thread at a time. Record callbacks run on this one.
FwResult fw_record_phase(struct FwRenderer *renderer, VkCommandBuffer commands, size_t camera, FwPhase phase);

// Passes a stop at which nothing runs and no layout changes, with no command at all, and says whether it did. Ask
// before ending a render pass, and call `fw_record_phase` only if `*skipped` is unset.
//
// `fw_record_phase` leaves a barrier even at such a stop, from the host's last use of each channel to its next. After
// a skip there is none, so the host orders those two itself, as one render pass does.
//
// Ownership: nothing is kept.
// Threading: one thread at a time.
FwResult fw_skip_idle_phase(struct FwRenderer *renderer, size_t camera, FwPhase phase, VkBool32 *skipped);

// Records the whole of a frame that has no stops. `commands` and errors are as for `fw_record_phase`.
//
// Ownership: `commands` stays the host's.
// Threading: one thread at a time. Record callbacks run on this one.
FwResult fw_record(struct FwRenderer *renderer, VkCommandBuffer commands);

// Gives the number of the frame that is being recorded or was recorded last, for `fw_finish_frame`.
//
// Ownership: nothing is kept.
// Threading: one thread at a time.
FwResult fw_frame_number(struct FwRenderer *renderer, uint64_t *number);

// Says that the device has run this frame and this renderer's earlier ones, as a fence or semaphore has shown. That
// makes their readbacks and measurements available.
//
// Ownership: frees what those frames held.
// Threading: one thread at a time.
FwResult fw_finish_frame(struct FwRenderer *renderer, uint64_t number);

// Says that none of the newest frame will be submitted, however much of it is recorded. The next frame repeats its
// uploads, and takes its history and motion from the frame before.
//
// Ownership: nothing is kept.
// Threading: one thread at a time.
FwResult fw_discard_frame(struct FwRenderer *renderer);

// Gives a channel as a resource of this frame.
//
// Ownership: the id lasts for this frame.
// Threading: only inside the `declare` callback, on its thread.
FwResult fw_graph_channel(struct FwGraph *graph, FwChannel channel, FwResource *resource);

// Declares an image or a buffer.
//
// Ownership: `desc` is copied. The id lasts for this frame.
// Threading: only inside the `declare` callback, on its thread.
FwResult fw_graph_resource(struct FwGraph *graph, const struct FwResourceDesc *desc, FwResource *resource);

// Says which single-sampled image stands behind an import for one camera, or for camera 0 if it is frame-wide.
// `usage` and `identity` are as in `FwChannelImage`.
//
// Ownership: the image stays the host's, and must live until this frame has finished.
// Threading: only inside the `declare` callback, on its thread.
FwResult fw_graph_bind_image(struct FwGraph *graph,
                             FwResource resource,
                             size_t camera,
                             VkImage image,
                             VkImageUsageFlags usage,
                             uint64_t identity);

// Like `fw_graph_bind_image`, for the part of a buffer that starts at `offset`.
//
// Ownership: the buffer stays the host's, and must live until this frame has finished.
// Threading: only inside the `declare` callback, on its thread.
FwResult fw_graph_bind_buffer(struct FwGraph *graph,
                              FwResource resource,
                              size_t camera,
                              VkBuffer buffer,
                              uint64_t offset,
                              VkBufferUsageFlags usage);

// Adds a native pass, after the passes and phases that are declared so far.
//
// Ownership: `pass` is copied. Its `user` must live until the frame is recorded.
// Threading: only inside the `declare` callback, on its thread.
FwResult fw_graph_pass(struct FwGraph *graph, const struct FwNativePass *pass);

// Declares the features' passes of every phase up to and including this one, so that native passes can follow them.
// The phases that are left come after the callback.
//
// Ownership: nothing is kept.
// Threading: only inside the `declare` callback, on its thread.
FwResult fw_graph_phase(struct FwGraph *graph, FwPhase phase);

// Registers a mesh that stays in the host's buffers. If `*mesh` is 0 it gets a new id. Otherwise that mesh is pointed
// at these buffers from the next frame on, as when skinning swaps its outputs.
//
// Ownership: the buffers stay the host's. They must hold every vertex that is drawn, and live until every frame that
// was begun with the mesh has finished. The host makes its writes to them visible to vertex input.
// Threading: one thread at a time.
FwResult fw_mesh_import(struct FwRenderer *renderer, const struct FwHostMesh *desc, FwMesh *mesh);

// Copies a mesh to the device, in the next frame. If `*mesh` is 0 it gets a new id. Otherwise that mesh is replaced.
//
// Ownership: the data is copied. It is the renderer's, until `fw_mesh_remove`.
// Threading: one thread at a time.
FwResult fw_mesh_upload(struct FwRenderer *renderer, const struct FwMeshData *data, FwMesh *mesh);

// Forgets a mesh. Objects that still name it are not drawn.
//
// Ownership: frees an uploaded mesh once no frame in flight uses it.
// Threading: one thread at a time.
FwResult fw_mesh_remove(struct FwRenderer *renderer, FwMesh mesh);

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

// Makes a renderer. It has no features or cameras, and no channels until `fw_set_channels`.
//
// Ownership: the caller destroys `*renderer`, which keeps the device borrowed. `user` must outlive it.
// Threading: any thread. The callbacks run inside the renderer's calls, on the calling thread.
FwResult fw_renderer_create(const struct FwRendererDesc *desc, struct FwRenderer **renderer);

// Destroys a renderer, or does nothing with null. Each feature's `teardown` runs first, and can still reach the
// callbacks. The renderer's threads have ended when this returns. What frames in flight use stays until they finish or
// the device is released.
//
// Ownership: takes `renderer`, unless it returns `FW_ERROR_BUSY`.
// Threading: any thread, once no other thread can call with `renderer`.
FwResult fw_renderer_destroy(struct FwRenderer *renderer);

// Sets the options, from the next frame on.
//
// Ownership: they are copied.
// Threading: one thread at a time.
FwResult fw_set_options(struct FwRenderer *renderer, const struct FwOptions *options);

// Visits every pass of the frame that was begun last. Counts that only the GPU knows are those of the newest finished
// frame. It never waits.
//
// Ownership: nothing is kept.
// Threading: one thread at a time. `visit` runs on this one.
FwResult fw_visit_passes(struct FwRenderer *renderer, FwPassFn visit, void *user);

// Visits every pass of the newest finished frame, with its GPU time, if `FwOptions::time_passes` was set for that
// frame. It never waits.
//
// Ownership: nothing is kept.
// Threading: one thread at a time. `visit` runs on this one.
FwResult fw_visit_timed_passes(struct FwRenderer *renderer, FwPassFn visit, void *user);

// Passes the dump of the frame that was begun last to `write`, as JSON with no terminating zero. `framewright graph`
// draws it, and `framewright diff` compares two.
//
// Ownership: nothing is kept.
// Threading: one thread at a time. `write` runs on this one.
FwResult fw_dump(struct FwRenderer *renderer, FwWriteFn write, void *user);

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

// Has `record` record the whole frame, segment by segment, on whichever threads it likes. It is an error to leave out
// one that is not idle. After any error, submit none of the frame.
//
// Ownership: the segments last for the callback.
// Threading: one thread at a time. The callback runs on this one.
FwResult fw_record_segments(struct FwRenderer *renderer, FwSegmentsFn record, void *user);

// Describes one segment. Set `segment->size` first.
//
// Ownership: the semaphores stay the library's, and last until the frame has finished.
// Threading: any thread, while the callback of `fw_record_segments` runs.
FwResult fw_segment(const struct FwSegments *segments, size_t index, struct FwSegment *segment);

// Records one segment, once. `commands` is a primary command buffer for its queue that is recording, outside any
// render pass.
//
// Ownership: `commands` stays the host's.
// Threading: any thread, while the callback of `fw_record_segments` runs. No other may be using the pool of
// `commands`. Record callbacks run on this one.
FwResult fw_record_segment(const struct FwSegments *segments, size_t index, VkCommandBuffer commands);

// Records each segment into the command buffer at its index, as `fw_record_segment` does.
//
// Ownership: `commands` stay the host's.
// Threading: any thread, while the callback of `fw_record_segments` runs. If `FwOptions::recording_threads` is above
// 1, segments and record callbacks run on the renderer's threads, and no two of `commands` may share a pool.
FwResult fw_record_all_segments(const struct FwSegments *segments, const VkCommandBuffer *commands, size_t count);

// Replaces the host's own WGSL passes, and the targets that they use, with those of a YAML or JSON document. Each
// runs just ahead of the features' passes of its phase. docs/embedding.md lists the keys.
//
// Ownership: nothing of `yaml` is kept.
// Threading: one thread at a time, between frames.
FwResult fw_set_shader_passes(struct FwRenderer *renderer, const char *yaml);

// Sets the shadow, or with null removes it. Call it again after `fw_set_shader_passes` changes its map.
//
// Ownership: it is copied.
// Threading: one thread at a time, between frames.
FwResult fw_set_shadow(struct FwRenderer *renderer, const struct FwShadow *shadow);

// Replaces the objects that geometry passes draw.
//
// Ownership: they are copied.
// Threading: one thread at a time, between frames.
FwResult fw_set_objects(struct FwRenderer *renderer, const struct FwObject *objects, size_t count);

// Says which owner features mean by an id in `select`. With 0 it forgets the id.
//
// Ownership: the id is copied.
// Threading: one thread at a time, between frames.
FwResult fw_name_entity(struct FwRenderer *renderer, const char *id, uint32_t entity);

// Replaces the lights.
//
// Ownership: they are copied.
// Threading: one thread at a time, between frames.
FwResult fw_set_lights(struct FwRenderer *renderer, const struct FwLight *lights, size_t count);

// Replaces the environment.
//
// Ownership: it is copied. `view` stays the host's, and must live until every frame that was begun with it has
// finished.
// Threading: one thread at a time, between frames.
FwResult fw_set_environment(struct FwRenderer *renderer, const struct FwEnvironment *environment);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* FRAMEWRIGHT_H */
