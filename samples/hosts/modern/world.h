// What is drawn and from where: a field of hovering crates, most of them behind two walls. shaders/common.glsl has the
// same structs.
#pragma once

#include <array>

#include "gpu.h"

using Vec3 = std::array<float, 3>;
using Mat4 = std::array<float, 16>;

constexpr uint32_t WIDTH = 480, HEIGHT = 360, EYES = 2;
// The occluders come first among the props. One workgroup culls a batch, and one draw command draws what is left of it.
constexpr uint32_t OCCLUDERS = 3, PROPS = OCCLUDERS + 15 * 15, BATCH = 64, BATCHES = (PROPS + BATCH - 1) / BATCH;
constexpr VkBufferUsageFlags BOTTOM_USAGE =
    VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;

struct Batch {
    VkDrawMeshTasksIndirectCommandEXT draw;
    uint32_t props[BATCH];
};

FwCamera eye_camera(size_t eye);
Mat4 view_proj(size_t eye);

Geometry cube_geometry(VkDeviceAddress cube);
Geometry scene_geometry(VkDeviceAddress instances);

struct World {
    World(Gpu& gpu, const FwResources* resources);
    World(const World&) = delete;
    ~World();

    const Gpu& gpu;
    // These never change, so the graph need not know of them.
    VkDeviceAddress cube, props;
    std::vector<VkImageView> textures;

    VkAccelerationStructureBuildSizesInfoKHR bottom_sizes, top_sizes;
    VkBuffer bottom_buffer;
    VkAccelerationStructureKHR bottom;
    VkDeviceAddress bottom_address;
};
