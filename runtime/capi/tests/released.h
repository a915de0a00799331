// The declarations of the released framewright.h, which later headers must stay compatible with.
typedef struct FwDevice FwDevice;
typedef struct FwGraph FwGraph;
typedef struct FwRenderer FwRenderer;
typedef int32_t FwResult;
typedef uint32_t FwFeature;
typedef uint32_t FwMaterial;
typedef uint32_t FwTexture;
typedef struct FwTextureDesc {
  size_t size;
  const char *name;
  VkFormat format;
  uint32_t width;
  uint32_t height;
  VkBool32 cube;
  uint32_t mips;
  const void *texels;
  size_t texel_bytes;
} FwTextureDesc;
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
typedef uint32_t FwPhase;
#define FW_PHASE_BEFORE_SCENE 0
#define FW_PHASE_AFTER_GBUFFER 1
#define FW_PHASE_AFTER_OPAQUE 2
#define FW_PHASE_AFTER_LIGHTING 3
#define FW_PHASE_AFTER_TRANSPARENT 4
#define FW_PHASE_AFTER_TONEMAP 5
typedef struct FwState {
  VkPipelineStageFlags2 stages;
  VkAccessFlags2 access;
  VkImageLayout layout;
} FwState;
typedef struct FwHandover {
  FwPhase phase;
  struct FwState entry;
  struct FwState exit;
} FwHandover;
typedef struct FwChannelDesc {
  size_t size;
  FwChannel channel;
  VkFormat format;
  VkBool32 transient;
  VkImageLayout layout;
  const struct FwHandover *handovers;
  size_t handover_count;
} FwChannelDesc;
typedef struct FwChannelImage {
  size_t size;
  FwChannel channel;
  VkImage image;
  VkImageUsageFlags usage;
  VkSampleCountFlags samples;
  uint64_t identity;
  uint32_t width;
  uint32_t height;
  uint32_t x;
  uint32_t y;
} FwChannelImage;
typedef struct FwCamera {
  size_t size;
  const char *name;
  uint32_t width;
  uint32_t height;
  float view[16];
  float proj[16];
  VkBool32 y_up;
  float jitter[2];
  VkBool32 features_jitter;
  const struct FwChannelImage *images;
  size_t image_count;
} FwCamera;
typedef struct FwCameraState {
  size_t size;
  float view_proj[16];
  float jitter[2];
} FwCameraState;
typedef uint32_t FwDeviceFeatures;
typedef struct FwRequirements {
  size_t size;
  uint32_t api_version;
  FwDeviceFeatures required;
  FwDeviceFeatures optional;
  const char *const *extensions;
  uint32_t extension_count;
} FwRequirements;
typedef uint32_t FwMemory;
#define FW_MEMORY_DEVICE 0
#define FW_MEMORY_UPLOAD 1
#define FW_MEMORY_READBACK 2
typedef struct FwMemoryRequest {
  size_t size;
  const char *name;
  VkMemoryRequirements requirements;
  FwMemory memory;
  VkBool32 linear;
  VkImage dedicated_image;
  VkBuffer dedicated_buffer;
} FwMemoryRequest;
typedef struct FwMemoryBlock {
  size_t size;
  VkDeviceMemory memory;
  uint64_t offset;
  void *mapped;
  VkBool32 coherent;
  uint64_t token;
} FwMemoryBlock;
typedef VkResult (*FwAllocateFn)(void *user, const struct FwMemoryRequest *request, struct FwMemoryBlock *block);
typedef void (*FwFreeFn)(void *user, const struct FwMemoryBlock *block);
typedef struct FwDeviceDesc {
  size_t size;
  PFN_vkGetInstanceProcAddr get_instance_proc_addr;
  VkInstance instance;
  uint32_t api_version;
  VkPhysicalDevice physical_device;
  VkDevice device;
  uint32_t queue_family;
  FwDeviceFeatures enabled;
  VkBool32 debug_utils;
  FwAllocateFn allocate;
  FwFreeFn free;
  void *user;
} FwDeviceDesc;
typedef void (*FwWriteFn)(void *user, const void *bytes, size_t count);
typedef VkBool32 (*FwDeclareFn)(void *user, struct FwGraph *graph);
typedef struct FwFrame {
  size_t size;
  uint64_t index;
  double time;
  double delta;
  FwDeclareFn declare;
  void *user;
} FwFrame;
typedef uint32_t FwResource;
typedef struct FwResourceDesc {
  size_t size;
  const char *name;
  VkFormat format;
  uint64_t bytes;
  uint32_t width;
  uint32_t height;
  uint32_t depth;
  float scale;
  uint8_t mips;
  uint16_t layers;
  VkBool32 cube;
  VkBool32 frame_wide;
  float clear[4];
  VkBool32 imported;
  struct FwState entry;
  struct FwState exit;
} FwResourceDesc;
typedef uint32_t FwPassKind;
#define FW_PASS_KIND_GRAPHICS 0
#define FW_PASS_KIND_COMPUTE 1
#define FW_PASS_KIND_TRANSFER 2
typedef uint32_t FwScope;
#define FW_SCOPE_EACH_CAMERA 0
#define FW_SCOPE_BEFORE 1
#define FW_SCOPE_AFTER 2
typedef uint32_t FwUsage;
#define FW_USAGE_SAMPLED 0
#define FW_USAGE_STORAGE_READ 1
#define FW_USAGE_STORAGE_WRITE 2
#define FW_USAGE_UNIFORM 3
#define FW_USAGE_VERTEX 4
#define FW_USAGE_INDEX 5
#define FW_USAGE_INDIRECT 6
#define FW_USAGE_TRANSFER_READ 7
#define FW_USAGE_TRANSFER_WRITE 8
#define FW_USAGE_COLOR 9
#define FW_USAGE_DEPTH_READ 10
#define FW_USAGE_DEPTH_WRITE 11
typedef uint32_t FwContents;
#define FW_CONTENTS_KEEP 0
#define FW_CONTENTS_OVERWRITE 1
#define FW_CONTENTS_CLEAR 2
typedef struct FwUse {
  size_t size;
  FwResource resource;
  FwUsage usage;
  FwContents contents;
  VkBool32 in_vertex_shader;
  uint8_t mip;
  uint8_t mips;
  uint16_t layer;
  uint16_t layers;
} FwUse;
typedef struct FwBox {
  float min[3];
  float max[3];
} FwBox;
typedef struct FwBound {
  size_t size;
  VkImage image;
  VkImageView view;
  VkImageLayout layout;
  uint32_t extent[3];
  VkBuffer buffer;
  uint64_t offset;
  uint64_t bytes;
} FwBound;
typedef struct FwPassContext {
  size_t size;
  VkCommandBuffer commands;
  size_t camera;
  VkRect2D scissor;
  const struct FwBound *const *uses;
  size_t use_count;
} FwPassContext;
typedef VkBool32 (*FwRecordFn)(void *user, const struct FwPassContext *pass);
typedef struct FwNativePass {
  size_t size;
  const char *name;
  FwPassKind kind;
  FwScope scope;
  const struct FwUse *uses;
  size_t use_count;
  const struct FwBox *bounds;
  uint64_t skipped_cameras;
  VkBool32 keep;
  FwRecordFn record;
  void *user;
} FwNativePass;
typedef struct FwVertexStream {
  VkBuffer buffer;
  uint64_t offset;
  uint32_t stride;
  VkFormat format;
} FwVertexStream;
typedef uint32_t FwTopology;
#define FW_TOPOLOGY_TRIANGLES 0
#define FW_TOPOLOGY_LINES 1
#define FW_TOPOLOGY_POINTS 2
typedef struct FwHostMesh {
  size_t size;
  struct FwVertexStream positions;
  struct FwVertexStream normals;
  struct FwVertexStream tangents;
  struct FwVertexStream uvs;
  struct FwVertexStream uvs1;
  struct FwVertexStream colors;
  struct FwVertexStream previous_positions;
  VkBuffer index_buffer;
  uint64_t index_offset;
  VkIndexType index_type;
  uint32_t count;
  FwTopology topology;
  const struct FwBox *bounds;
} FwHostMesh;
typedef uint64_t FwMesh;
typedef struct FwMeshData {
  size_t size;
  size_t vertex_count;
  const float *positions;
  const float *normals;
  const float *tangents;
  const float *uvs;
  const float *uvs1;
  const float *colors;
  const float *previous_positions;
  const uint32_t *indices;
  size_t index_count;
  FwTopology topology;
} FwMeshData;
typedef struct FwDiagnostic {
  size_t size;
  VkBool32 is_error;
  const char *code;
  const char *message;
  const char *file;
  uint32_t line;
  uint32_t column;
  const char *text;
} FwDiagnostic;
typedef void (*FwDiagnosticFn)(void *user, const struct FwDiagnostic *diagnostic);
typedef void (*FwPrintFn)(void *user, const char *line);
typedef struct FwRendererDesc {
  size_t size;
  const struct FwDevice *device;
  const char *folder;
  FwDiagnosticFn on_diagnostic;
  FwPrintFn on_print;
  void *user;
  uint32_t hook_milliseconds;
  size_t feature_passes;
  size_t feature_vm_bytes;
  uint64_t feature_gpu_bytes;
  uint32_t image_side;
} FwRendererDesc;
typedef struct FwOptions {
  size_t size;
  VkBool32 time_passes;
  VkBool32 count_pixels;
  VkBool32 reference;
  VkBool32 poison;
  uint64_t shuffle;
} FwOptions;
typedef struct FwPassReport {
  size_t size;
  uint64_t frame;
  const char *name;
  const char *feature;
  int32_t camera;
  const char *status;
  uint64_t shaded;
  double gpu_milliseconds;
} FwPassReport;
typedef void (*FwPassFn)(void *user, const struct FwPassReport *pass);
typedef struct FwShadow {
  size_t size;
  uint32_t light;
  float view[16];
  float proj[16];
  VkBool32 y_up;
  const char *map;
} FwShadow;
typedef struct FwObject {
  size_t size;
  FwMesh mesh;
  float transform[16];
  float previous_transform[16];
  uint32_t entity;
  VkBool32 transparent;
  FwMaterial material;
} FwObject;
typedef uint32_t FwLightKind;
#define FW_LIGHT_KIND_DIRECTIONAL 0
#define FW_LIGHT_KIND_POINT 1
#define FW_LIGHT_KIND_SPOT 2
typedef struct FwLight {
  size_t size;
  FwLightKind kind;
  float position[3];
  float direction[3];
  float color[3];
  float intensity;
  float range;
  float inner_angle;
  float outer_angle;
} FwLight;
typedef struct FwEnvironment {
  size_t size;
  FwTexture texture;
  VkImageView view;
  uint32_t view_mips;
  float ambient[3];
  float irradiance[9][3];
} FwEnvironment;
#define FW_OK 0
#define FW_ERROR_INVALID -1
#define FW_ERROR_UNSUPPORTED -2
#define FW_ERROR_PROJECT -3
#define FW_ERROR_OUT_OF_MEMORY -4
#define FW_ERROR_DEVICE_LOST -5
#define FW_ERROR_VULKAN -6
#define FW_ERROR_BUSY -7
#define FW_ERROR_PANIC -8
FwResult fw_insert_file(struct FwRenderer *renderer, const char *path, const void *bytes, size_t count);
FwResult fw_reload_path(struct FwRenderer *renderer, const char *path);
FwResult fw_hot_reload(struct FwRenderer *renderer, VkBool32 *reloaded);
FwResult fw_feature_create(struct FwRenderer *renderer, const char *name, const char *settings, FwFeature *feature);
FwResult fw_feature_configure(struct FwRenderer *renderer, FwFeature feature, const char *settings);
FwResult fw_feature_destroy(struct FwRenderer *renderer, FwFeature feature);
FwResult fw_material_load(struct FwRenderer *renderer, const char *name, FwMaterial *material);
FwResult fw_material_create(struct FwRenderer *renderer, const char *key, const char *yaml, FwMaterial *material);
FwResult fw_material_set_property(struct FwRenderer *renderer,
                                  FwMaterial material,
                                  const char *name,
                                  const float *numbers,
                                  size_t count);
FwResult fw_material_set_texture(struct FwRenderer *renderer, FwMaterial material, const char *slot, FwTexture texture);
FwResult fw_material_destroy(struct FwRenderer *renderer, FwMaterial material);
FwResult fw_texture_load(struct FwRenderer *renderer, const char *path, FwTexture *texture);
FwResult fw_texture_create(struct FwRenderer *renderer, const struct FwTextureDesc *desc, FwTexture *texture);
FwResult fw_texture_release(struct FwRenderer *renderer, FwTexture texture);
FwResult fw_set_channels(struct FwRenderer *renderer,
                         const struct FwChannelDesc *channels,
                         size_t channel_count,
                         const FwPhase *stops,
                         size_t stop_count);
FwResult fw_set_cameras(struct FwRenderer *renderer, const struct FwCamera *cameras, size_t count);
FwResult fw_camera_state(struct FwRenderer *renderer, size_t camera, struct FwCameraState *state);
FwResult fw_reset_history(struct FwRenderer *renderer, const char *camera);
FwResult fw_requirements(struct FwRequirements *requirements);
FwResult fw_supported_features(PFN_vkGetInstanceProcAddr get_instance_proc_addr,
                               VkInstance instance,
                               VkPhysicalDevice physical_device,
                               FwDeviceFeatures *features);
FwResult fw_enable_features(FwDeviceFeatures features,
                            VkPhysicalDeviceFeatures *v10,
                            VkPhysicalDeviceVulkan12Features *v12,
                            VkPhysicalDeviceVulkan13Features *v13);
FwResult fw_enabled_features(const VkDeviceCreateInfo *info, FwDeviceFeatures *features);
FwResult fw_device_borrow(const struct FwDeviceDesc *desc, struct FwDevice **device);
FwResult fw_device_release(struct FwDevice *device);
FwResult fw_save_pipeline_cache(const struct FwDevice *device, FwWriteFn write, void *user);
FwResult fw_load_pipeline_cache(const struct FwDevice *device, const void *bytes, size_t count, VkBool32 *used);
FwResult fw_begin_frame(struct FwRenderer *renderer, const struct FwFrame *frame);
FwResult fw_record_phase(struct FwRenderer *renderer, VkCommandBuffer commands, size_t camera, FwPhase phase);
FwResult fw_record(struct FwRenderer *renderer, VkCommandBuffer commands);
FwResult fw_frame_number(struct FwRenderer *renderer, uint64_t *number);
FwResult fw_finish_frame(struct FwRenderer *renderer, uint64_t number);
FwResult fw_discard_frame(struct FwRenderer *renderer);
FwResult fw_graph_channel(struct FwGraph *graph, FwChannel channel, FwResource *resource);
FwResult fw_graph_resource(struct FwGraph *graph, const struct FwResourceDesc *desc, FwResource *resource);
FwResult fw_graph_bind_image(struct FwGraph *graph,
                             FwResource resource,
                             size_t camera,
                             VkImage image,
                             VkImageUsageFlags usage,
                             uint64_t identity);
FwResult fw_graph_bind_buffer(struct FwGraph *graph,
                              FwResource resource,
                              size_t camera,
                              VkBuffer buffer,
                              uint64_t offset,
                              VkBufferUsageFlags usage);
FwResult fw_graph_pass(struct FwGraph *graph, const struct FwNativePass *pass);
FwResult fw_graph_phase(struct FwGraph *graph, FwPhase phase);
FwResult fw_mesh_import(struct FwRenderer *renderer, const struct FwHostMesh *desc, FwMesh *mesh);
FwResult fw_mesh_upload(struct FwRenderer *renderer, const struct FwMeshData *data, FwMesh *mesh);
FwResult fw_mesh_remove(struct FwRenderer *renderer, FwMesh mesh);
FwResult fw_renderer_create(const struct FwRendererDesc *desc, struct FwRenderer **renderer);
FwResult fw_renderer_destroy(struct FwRenderer *renderer);
FwResult fw_set_options(struct FwRenderer *renderer, const struct FwOptions *options);
FwResult fw_visit_passes(struct FwRenderer *renderer, FwPassFn visit, void *user);
FwResult fw_visit_timed_passes(struct FwRenderer *renderer, FwPassFn visit, void *user);
FwResult fw_dump(struct FwRenderer *renderer, FwWriteFn write, void *user);
const char *fw_last_error(void);
const char *fw_version(void);
FwResult fw_set_shader_passes(struct FwRenderer *renderer, const char *yaml);
FwResult fw_set_shadow(struct FwRenderer *renderer, const struct FwShadow *shadow);
FwResult fw_set_objects(struct FwRenderer *renderer, const struct FwObject *objects, size_t count);
FwResult fw_name_entity(struct FwRenderer *renderer, const char *id, uint32_t entity);
FwResult fw_set_lights(struct FwRenderer *renderer, const struct FwLight *lights, size_t count);
FwResult fw_set_environment(struct FwRenderer *renderer, const struct FwEnvironment *environment);
