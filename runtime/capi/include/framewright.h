// Framewright's C interface. docs/embedding.md is the guide.
//
// - The rules at the top of framewright_native.h hold here too.
// - A renderer's calls and callbacks run on a stack of the library's if the caller's has less than 1.5 MiB left.
// - A frame is open from fw_begin_frame until it is recorded to its end or discarded. A call that is for "between
//   frames" then returns FW_ERROR_INVALID. Any other change applies from the next frame.

#ifndef FRAMEWRIGHT_H
#define FRAMEWRIGHT_H

// Generated from the Rust sources by cbindgen. To refresh it: UPDATE_HEADER=1 ./x test --test c_api

#include "framewright_native.h"

// A model while the host reads it.
typedef struct FwModel FwModel;

// A project's features, and the host's scene that they run over.
typedef struct FwRenderer FwRenderer;

// A material of one renderer.
typedef uint32_t FwMaterial;

// A texture of one renderer.
typedef uint32_t FwTexture;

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

// A host's image behind one camera's channel. Its first mip is used.
typedef struct FwChannelImage {
  // `sizeof(FwChannelImage)`.
  size_t size;
  // Which channel.
  FwChannel channel;
  // A 2D image in the channel's format.
  VkImage image;
  // What it was created with.
  VkImageUsageFlags usage;
  // What it was created with; 0 stands for one. Passes draw into the samples, and read them resolved.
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
  // How many layers it has; 0 stands for one.
  uint16_t layers;
  // The camera's layer. If each camera has the layer of its own number in one image, they are used in place. Other
  // layers are copied, as viewports are.
  uint16_t layer;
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
  // The eye's three coordinates, exactly. With null they are worked out from `view`, which has already rounded them.
  const float *position;
  // How much of `width` it draws until tone mapping, in the top left of each channel but `FW_CHANNEL_DISPLAY`. It can
  // change in every frame, with no new plan or memory. With 0 for both, shaders cost less than with the whole size.
  uint32_t render_width;
  // The same for `height`.
  uint32_t render_height;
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

// A point in the host's frame at which features' passes run.
typedef uint32_t FwPhase;
#define FW_PHASE_BEFORE_SCENE 0
#define FW_PHASE_AFTER_GBUFFER 1
#define FW_PHASE_AFTER_OPAQUE 2
#define FW_PHASE_AFTER_LIGHTING 3
#define FW_PHASE_AFTER_TRANSPARENT 4
#define FW_PHASE_AFTER_TONEMAP 5

// The states in which a channel is handed over and returned.
typedef struct FwHandover {
  // They hold from this phase on, until a later handover's.
  FwPhase phase;
  // How the host used the image last.
  FwState entry;
  // How the host will use it next.
  FwState exit;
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
  // Of a transient channel; 0 stands for one. An imported image says how many it has.
  VkSampleCountFlags samples;
  // Makes a transient channel one image with a layer for each camera, so that a multiview pass can draw both eyes. Set
  // it for all of them or none. The cameras must then be of one size, and of one render size.
  VkBool32 camera_layers;
} FwChannelDesc;

// A feature of one renderer.
typedef uint32_t FwFeature;

// A live feature. Its pointers last for the callback.
typedef struct FwFeatureInfo {
  // `sizeof(FwFeatureInfo)`.
  size_t size;
  // Its id.
  FwFeature feature;
  // Its name in reports.
  const char *name;
  // The value of each of its settings, as a JSON object.
  const char *values;
  // Unset before its first frame, and if it failed to start or was stopped.
  VkBool32 running;
  // As `fw_feature_is_ready` gives it.
  VkBool32 ready;
  // The CPU time of its last hook.
  double hook_milliseconds;
} FwFeatureInfo;

// Receives one feature.
typedef void (*FwFeatureFn)(void *user, const struct FwFeatureInfo *feature);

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
  // Set for a frame that has only native passes, such as a loading screen. It has no cameras or channels, no hook
  // runs, and features' histories carry over.
  VkBool32 native_only;
} FwFrame;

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
  const FwBox *bounds;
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

// Reads the model file at `path`, calls `fw_model_set_mesh`, and returns null. Otherwise it returns what is wrong with
// the file, which is copied at once.
typedef const char *(*FwModelFn)(void *user, const char *path, struct FwModel *model);

// A request for an image's pixels or a buffer's bytes.
typedef uint64_t FwTicket;

// An image or a buffer, and the point in the frame at which to read it.
typedef struct FwProbe {
  // `sizeof(FwProbe)`.
  size_t size;
  // A channel such as "@scene.depth", "@shared.NAME", or "FEATURE/NAME" for a private target or buffer.
  const char *name;
  // Which mip.
  uint32_t mip;
  // Which layer, cube face or slice. With null they all come, one below the other.
  const uint32_t *layer;
  // A shader pass, as "NAME", "FEATURE/NAME" or "NAME#3". With null it is the end of the frame.
  const char *after;
} FwProbe;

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
  const FwDevice *device;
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
  // How many targets and buffers one feature may hold, and as many materials and as many textures.
  size_t feature_objects;
  // What one hook may print.
  size_t print_bytes;
  // The size of a Luau file.
  size_t script_bytes;
  // The size of a shader with its imports.
  size_t shader_bytes;
  // The size of a YAML file.
  size_t yaml_bytes;
  // How deeply one may nest.
  size_t yaml_depth;
} FwRendererDesc;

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
  // "ran", "filtered", "offscreen", "idle", "empty", "unused", "cached" or "failed".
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
  // The part of its attachments that a graphics pass was confined to.
  VkRect2D scissor;
  // Set if it had bounds.
  VkBool32 bounded;
  // The file that enqueued it, or "".
  const char *file;
  // The line there, or 0.
  uint32_t line;
  // Its number in the frame.
  uint32_t id;
  // The `id` of the pass whose draw did its work too, or -1.
  int32_t fused;
} FwPassReport;

// Receives one pass.
typedef void (*FwPassFn)(void *user, const struct FwPassReport *pass);

// Where a frame's CPU time went, in milliseconds.
typedef struct FwCpuTimes {
  // `sizeof(FwCpuTimes)`.
  size_t size;
  // Running all hooks and checking their passes.
  double hooks;
  // Declaring passes, which includes making new pipelines.
  double declare;
  // Compiling the graph.
  double compile;
  // Recording commands.
  double record;
} FwCpuTimes;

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

// What to find out about each image that a shader pass writes.
typedef struct FwSurvey {
  // `sizeof(FwSurvey)`.
  size_t size;
  // The longest side of each picture, up to 256, or 0 for none. Only the first 2,048 images get one.
  uint32_t picture_side;
  // Set to look for NaN.
  VkBool32 finds_nan;
  // Another renderer that has drawn the same frame, or null. A survey reads everything, so nothing in its frame is
  // unused; with this, only the passes that ran there are looked at.
  struct FwRenderer *original;
} FwSurvey;

// One image, just after a pass wrote to it. Its pointers last for the callback.
typedef struct FwGlimpse {
  // `sizeof(FwGlimpse)`.
  size_t size;
  // The pass's `FwPassReport::id`.
  uint32_t pass;
  // The same in `FwSurvey::original`, or -1.
  int32_t original;
  // Its camera, or -1 if it runs once a frame.
  int32_t camera;
  // The image's name.
  const char *name;
  // Its format.
  VkFormat format;
  // The mip that was written.
  uint32_t mip;
  // The first layer that was written, which is the one in the picture.
  uint32_t layer;
  // The x, y and layer of its first NaN, or null.
  const uint32_t *nan;
  // Four floats for each pixel of a small picture, row after row from the top, or null.
  const float *picture;
  // That picture's width and height.
  uint32_t picture_size[2];
} FwGlimpse;

// Receives one image.
typedef void (*FwGlimpseFn)(void *user, const struct FwGlimpse *glimpse);

// A texture from texels in memory.
typedef struct FwTextureDesc {
  // `sizeof(FwTextureDesc)`.
  size_t size;
  // For messages and debuggers.
  const char *name;
  // One that WGSL has a name for, or a compressed one.
  VkFormat format;
  // Of mip 0.
  uint32_t width;
  // Of mip 0.
  uint32_t height;
  // Set for six faces, in Vulkan's order.
  VkBool32 cube;
  // How many mips `texels` holds. With 0 it holds one, and the rest are made from it unless it is compressed.
  uint32_t mips;
  // Mip after mip, each with all its faces or layers, packed tightly.
  const void *texels;
  // Their size.
  size_t texel_bytes;
  // Above 0 for an array. One of cubes has six for each.
  uint32_t layers;
  // Above 0 for a volume.
  uint32_t depth;
  // In place of its slots' `filter` and `wrap`, or null. Its three filters and its U and V modes are read, and a
  // `maxLod` of 0 keeps it to the first mip.
  const VkSamplerCreateInfo *sampler;
} FwTextureDesc;

// An image of the host's, for materials and shader passes to sample. The graph does not track it.
typedef struct FwHostTexture {
  // `sizeof(FwHostTexture)`.
  size_t size;
  // For messages.
  const char *name;
  // A view with one aspect and one sample. It is 2D unless `cube`, `layers` or `depth` is set.
  VkImageView view;
  // The layout that it rests in. 0 stands for `SHADER_READ_ONLY_OPTIMAL`.
  VkImageLayout layout;
  // The view's format, which can be any.
  VkFormat format;
  // Of its first mip.
  uint32_t width;
  // Of its first mip.
  uint32_t height;
  // Set for a cube.
  VkBool32 cube;
  // Above 0 for an array. One of cubes has six for each.
  uint32_t layers;
  // Above 0 for a volume.
  uint32_t depth;
  // How many mips the view has. 0 stands for 1.
  uint32_t mips;
} FwHostTexture;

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
  // What the host's shader passes draw it with, or 0. So do features' that ask for `@own`.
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

// Passes the value that a material's shader reads under `name` to `write`, as JSON with no terminating zero. It is
// `null` if the shader declares no such property.
//
// Ownership: nothing is kept.
// Threading: one thread at a time. `write` runs on this one.
FwResult fw_material_get_property(struct FwRenderer *renderer,
                                  FwMaterial material,
                                  const char *name,
                                  FwWriteFn write,
                                  void *user);

// Saves a texture that was loaded from a file into the mat.yaml of a material asset, and leaves the rest of it as typed.
//
// Ownership: nothing is kept.
// Threading: one thread at a time.
FwResult fw_material_save_texture(struct FwRenderer *renderer,
                                  FwMaterial material,
                                  const char *slot,
                                  FwTexture texture);

// Compiles shaders in parallel, ahead of their use. Nothing is reported until each is used.
//
// Ownership: nothing of `identities` is kept.
// Threading: one thread at a time.
FwResult fw_compile_shaders(struct FwRenderer *renderer, const char *const *identities, size_t count);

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

// Says whether the next frame has a feature's passes. With `FwOptions::background_builds` that takes some frames, and
// only `fw_begin_frame` moves it on. One that failed to start is ready, and has a diagnostic.
//
// Ownership: nothing is kept.
// Threading: one thread at a time.
FwResult fw_feature_is_ready(struct FwRenderer *renderer, FwFeature feature, VkBool32 *ready);

// Gives the live feature that `fw_feature_create` would adopt, or 0.
//
// Ownership: nothing is kept.
// Threading: one thread at a time.
FwResult fw_feature_find(struct FwRenderer *renderer, const char *name, FwFeature *feature);

// Passes the settings that a feature declares to `write`, live or not, as JSON with no terminating zero. Each name has
// a `type`, `default`, `min`, `max`, `options` and `description`.
//
// Ownership: nothing is kept.
// Threading: one thread at a time. `write` runs on this one.
FwResult fw_feature_schema(struct FwRenderer *renderer, const char *name, FwWriteFn write, void *user);

// Visits the live features, in the order that their passes take effect.
//
// Ownership: nothing is kept.
// Threading: one thread at a time. `visit` runs on this one.
FwResult fw_visit_features(struct FwRenderer *renderer, FwFeatureFn visit, void *user);

// Runs every feature's hooks, and compiles their passes with the host's. A mistake in a feature is a diagnostic, and
// does not fail the frame.
//
// Ownership: `frame` is not kept, and the graph lasts for the callback.
// Threading: one thread at a time. Hooks may run on the library's own threads; callbacks run on this one.
FwResult fw_begin_frame(struct FwRenderer *renderer, const struct FwFrame *frame);

// Says whether the frame that was just begun would draw exactly what the last recorded one did. The host can then
// discard it, and keep showing that one. Ask in every frame, or the answer is no.
//
// It covers the shader passes. The host answers for its native passes, and for what it draws into its channels.
//
// Ownership: nothing is kept.
// Threading: one thread at a time.
FwResult fw_frame_is_unchanged(struct FwRenderer *renderer, VkBool32 *unchanged);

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

// Records the whole of a frame that has no stops or cuts. `commands` and errors are as for `fw_record_phase`.
//
// Ownership: `commands` stays the host's.
// Threading: one thread at a time. Record callbacks run on this one.
FwResult fw_record(struct FwRenderer *renderer, VkCommandBuffer commands);

// Records a frame that has no stops up to its next cut or its end. Set `progress->size` first. `commands` and errors are
// as for `fw_record_phase`.
//
// Ownership: `commands` stays the host's.
// Threading: one thread at a time. Record callbacks run on this one.
FwResult fw_record_to_cut(struct FwRenderer *renderer,
                          VkCommandBuffer commands,
                          FwProgress *progress);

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
FwResult fw_graph_channel(FwGraph *graph, FwChannel channel, FwResource *resource);

// Declares the features' passes of every phase up to and including this one, so that native passes can follow them.
// The phases that are left come after the callback.
//
// Ownership: nothing is kept.
// Threading: only inside the `declare` callback, on its thread.
FwResult fw_graph_phase(FwGraph *graph, FwPhase phase);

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

// Gives a mesh that is one unit across and centred: "cube", "sphere", "plane" or "quad".
//
// Ownership: the renderer's.
// Threading: one thread at a time.
FwResult fw_mesh_builtin(struct FwRenderer *renderer, const char *name, FwMesh *mesh);

// Gives the box around a mesh, in object space. It is an error if the mesh has none.
//
// Ownership: nothing is kept.
// Threading: one thread at a time.
FwResult fw_mesh_bounds(struct FwRenderer *renderer, FwMesh mesh, FwBox *bounds);

// Lets passes name a model file as their `mesh`. `load` reads it when one first does, and again after a reload.
//
// Ownership: `user` must outlive the renderer.
// Threading: one thread at a time. `load` runs inside `fw_begin_frame`, on its thread.
FwResult fw_set_model_loader(struct FwRenderer *renderer, FwModelFn load, void *user);

// Gives a model its one mesh. For a pass to draw it more than once, it needs indices and every attribute.
//
// Ownership: the data is copied.
// Threading: only inside the loader's callback, on its thread.
FwResult fw_model_set_mesh(struct FwModel *model, const struct FwMeshData *data);

// Names another file that a model was read from, or that was looked for, so that a change to it reloads the model.
//
// Ownership: `path` is copied.
// Threading: only inside the loader's callback, on its thread.
FwResult fw_model_add_file(struct FwModel *model, const char *path);

// Makes a camera's channel an output of the frame, so that the passes behind it run. Unless `ticket` is null, it is also
// copied to the CPU, for `fw_take_pixels`.
//
// Ownership: a ticket is dropped once there are 256 newer ones.
// Threading: only inside the `declare` callback, on its thread.
FwResult fw_graph_output(FwGraph *graph,
                         size_t camera,
                         FwChannel channel,
                         FwTicket *ticket);

// Copies what a probe names to the CPU, for `fw_take_pixels`. It counts as an output. Ask ahead of the phase of `after`.
//
// Ownership: a ticket is dropped once there are 256 newer ones.
// Threading: only inside the `declare` callback, on its thread.
FwResult fw_graph_read_back(FwGraph *graph,
                            size_t camera,
                            const struct FwProbe *probe,
                            FwTicket *ticket);

// Passes a ticket's pixels to `write`, once: four floats for each, row after row from the top. A buffer comes as one row
// of bytes. `width` and `height` are 0 until its frame has finished. It never waits.
//
// Ownership: nothing is kept.
// Threading: one thread at a time. `write` runs on this one.
FwResult fw_take_pixels(struct FwRenderer *renderer,
                        FwTicket ticket,
                        uint32_t *width,
                        uint32_t *height,
                        FwWriteFn write,
                        void *user);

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
FwResult fw_set_options(struct FwRenderer *renderer, const FwOptions *options);

// Gives the place to keep the lasting images and buffers of the host's native passes.
//
// Ownership: they last as long as the renderer.
// Threading: any thread.
FwResult fw_renderer_resources(struct FwRenderer *renderer, const FwResources **resources);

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

// Says where the CPU time of the frame that was begun last went. Set `times->size` first.
//
// Ownership: nothing is kept.
// Threading: one thread at a time.
FwResult fw_cpu_times(struct FwRenderer *renderer, struct FwCpuTimes *times);

// Gives the memory that holds the results of cached passes.
//
// Ownership: nothing is kept.
// Threading: one thread at a time.
FwResult fw_cached_bytes(struct FwRenderer *renderer, uint64_t *bytes);

// Has `record` record the whole frame, segment by segment, on whichever threads it likes. It is an error to leave out
// one that is not idle. After any error, submit none of the frame.
//
// Ownership: the segments last for the callback.
// Threading: one thread at a time. The callback runs on this one.
FwResult fw_record_segments(struct FwRenderer *renderer, FwSegmentsFn record, void *user);

// Replaces the host's own WGSL passes, and the targets that they use, with those of a YAML or JSON document. Each
// runs just ahead of the features' passes of its phase. docs/embedding.md lists the keys.
//
// Ownership: nothing of `yaml` is kept.
// Threading: one thread at a time, between frames.
FwResult fw_set_shader_passes(struct FwRenderer *renderer, const char *yaml);

// Lets shader passes name a resource of the host's own passes. Call it ahead of `fw_set_shader_passes`. In each frame,
// declare the resource with the same name and shape, ahead of the phase of those passes.
//
// Ownership: `desc` is copied.
// Threading: one thread at a time, between frames.
FwResult fw_name_resource(struct FwRenderer *renderer, const FwResourceDesc *desc);

// Lets shader passes name a texture. Call it ahead of `fw_set_shader_passes`.
//
// Ownership: `name` is copied. The texture reads white once it is released.
// Threading: one thread at a time, between frames.
FwResult fw_name_texture(struct FwRenderer *renderer, const char *name, FwTexture texture);

// Sets the shadow, or with null removes it. Call it again after `fw_set_shader_passes` changes its map.
//
// Ownership: it is copied.
// Threading: one thread at a time, between frames.
FwResult fw_set_shadow(struct FwRenderer *renderer, const struct FwShadow *shadow);

// Looks at what each shader pass of this frame writes, for `fw_take_survey`. Call it before any phase is declared.
//
// Ownership: `survey` is copied.
// Threading: only inside the `declare` callback, on its thread. It counts as a call on `original` too.
FwResult fw_graph_survey(FwGraph *graph, const struct FwSurvey *survey);

// Visits the findings of the last survey, once, in the order that their passes take effect. `taken` is unset until its
// frame has finished. It never waits.
//
// Ownership: nothing is kept.
// Threading: one thread at a time. `visit` runs on this one.
FwResult fw_take_survey(struct FwRenderer *renderer, VkBool32 *taken, FwGlimpseFn visit, void *user);

// Loads a PNG, JPEG, HDR, EXR, KTX2, DDS or .cube file of the project.
//
// Ownership: the renderer's, until `fw_texture_release`.
// Threading: one thread at a time.
FwResult fw_texture_load(struct FwRenderer *renderer, const char *path, FwTexture *texture);

// Makes a texture from texels. They are uploaded in the first frame that uses it.
//
// Ownership: the texels are copied. It is the renderer's, until `fw_texture_release`.
// Threading: one thread at a time.
FwResult fw_texture_create(struct FwRenderer *renderer, const struct FwTextureDesc *desc, FwTexture *texture);

// Registers a texture that stays in the host's memory. If `*texture` is 0 it gets a new id. Otherwise this takes the
// place of that one wherever it is bound, as when mips have streamed in.
//
// Ownership: the view stays the host's, and must live until every frame that was begun with it has finished. The host
// makes its writes visible to the shaders of each queue that reads it.
// Threading: one thread at a time.
FwResult fw_texture_import(struct FwRenderer *renderer, const struct FwHostTexture *desc, FwTexture *texture);

// Undoes one `fw_texture_load`, `fw_texture_create` or `fw_texture_import`.
//
// Ownership: frees it once no frame in flight uses it.
// Threading: one thread at a time.
FwResult fw_texture_release(struct FwRenderer *renderer, FwTexture texture);

// Replaces the objects that geometry passes draw.
//
// Ownership: they are copied.
// Threading: one thread at a time, between frames.
FwResult fw_set_objects(struct FwRenderer *renderer, const struct FwObject *objects, size_t count);

// Says whether a feature draws the object at this place in the list for a camera, in the frame that was begun last. A
// host that draws its objects itself then leaves it out, though not from its shadows.
//
// Ownership: nothing is kept.
// Threading: one thread at a time.
FwResult fw_object_is_claimed(struct FwRenderer *renderer, size_t object, size_t camera, VkBool32 *claimed);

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
