// The engine's device and queues. Framewright borrows them, and never submits or waits.
#pragma once

#include <deque>
#include <optional>

#include "memory.h"

constexpr size_t RECORDING_THREADS = 2, FRAMES_IN_FLIGHT = 2;

// What one acceleration structure is built from.
struct Geometry {
    VkAccelerationStructureTypeKHR level;
    VkAccelerationStructureGeometryKHR source;
    uint32_t primitives;
};

#define EXTENSION_FUNCTIONS(EACH)                 \
    EACH(vkCmdBuildAccelerationStructuresKHR)     \
    EACH(vkCmdDrawMeshTasksEXT)                   \
    EACH(vkCmdDrawMeshTasksIndirectEXT)           \
    EACH(vkCmdPushDescriptorSetKHR)               \
    EACH(vkCreateAccelerationStructureKHR)        \
    EACH(vkDestroyAccelerationStructureKHR)       \
    EACH(vkGetAccelerationStructureBuildSizesKHR) \
    EACH(vkGetAccelerationStructureDeviceAddressKHR)

class Gpu {
public:
    Gpu();
    Gpu(const Gpu&) = delete;
    ~Gpu();

    // Records the frame that was begun, on several threads, and submits it to the queues that it asks for.
    void record_and_submit(FwRenderer* renderer);
    // Waits until no more than so many frames are in flight.
    void finish(FwRenderer* renderer, size_t leaving = 0);
    size_t async_segments() const;

    VkAccelerationStructureBuildSizesInfoKHR build_sizes(const Geometry& geometry) const;
    void build(VkCommandBuffer commands, const Geometry& geometry, VkAccelerationStructureKHR into,
               VkDeviceAddress scratch) const;

    VkDevice device{};
    std::optional<Memory> memory;
    Owned<FwDevice> lent{nullptr, fw_device_release};
    // Those of the newest frame.
    std::vector<FwSegment> segments;
#define DECLARE(name) PFN_##name name{};
    EXTENSION_FUNCTIONS(DECLARE)
#undef DECLARE

private:
    // Each has a pool to itself, so that any thread can record it.
    struct Commands {
        FwQueue queue;
        VkCommandPool pool;
        VkCommandBuffer buffer;
    };
    struct Flight {
        uint64_t number;
        VkFence fence;
        std::vector<Commands> commands;
    };

    void choose_device();
    Commands take_commands(FwQueue queue);
    void record(const FwSegments* frame, size_t count);

    VkInstance instance{};
    VkPhysicalDevice physical{};
    // Both are indexed by FwQueue. A device with no family for compute alone has one of each.
    std::vector<uint32_t> families;
    std::vector<VkQueue> queues;
    std::deque<Flight> flights;
    std::vector<Commands> spare;
};
