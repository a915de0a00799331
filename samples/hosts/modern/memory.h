// All device memory comes from VMA: the engine's own, and what it lends to Framewright.
#pragma once

#include <vk_mem_alloc.h>

#include <span>
#include <vector>

#include "check.h"

// What it makes lasts as long as it does.
class Memory {
public:
    Memory(VkInstance instance, VkPhysicalDevice physical, VkDevice device);
    Memory(const Memory&) = delete;
    ~Memory();

    void lend(FwDeviceDesc& desc) const;
    VkImage image(VkFormat format, VkExtent2D size, uint32_t layers, VkImageUsageFlags usage);
    VkBuffer buffer(VkDeviceSize bytes, VkBufferUsageFlags usage);
    // Gives the address of a copy that shaders and builds can read.
    VkDeviceAddress upload(std::span<const std::byte> bytes);

private:
    VkDevice device;
    VmaAllocator allocator;
    std::vector<std::pair<VkImage, VmaAllocation>> images;
    std::vector<std::pair<VkBuffer, VmaAllocation>> buffers;
};
