// The structs of world.h and world.cpp, and the constants of pipelines.h.
#extension GL_EXT_buffer_reference : require

const uint BATCH = 64;

struct Vertex { vec3 position; float u; vec3 normal; float v; };
struct Prop { vec3 centre; float hover; vec3 size; uint texture_index; vec3 glow; float repeats; };
struct Batch { uint groups[3]; uint props[BATCH]; };
// A VkAccelerationStructureInstanceKHR.
struct Instance { mat3x4 rows; uint mask, flags; uvec2 bottom; };

layout(buffer_reference) readonly buffer Cube { Vertex vertices[24]; uint indices[36]; };
layout(buffer_reference) readonly buffer Props { Prop at[]; };
layout(buffer_reference) buffer Transforms { mat4 at[]; };
layout(buffer_reference, buffer_reference_align = 4) buffer Batches { Batch at[]; };
layout(buffer_reference) buffer Instances { Instance at[]; };

layout(push_constant) uniform Constants {
    mat4 view_proj;
    Cube cube;
    Props props;
    Transforms transforms;
    Batches batches;
    Instances instances;
    uvec2 bottom;
    float time;
    uint count;
    uvec2 area;
};
