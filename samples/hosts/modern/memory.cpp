#define VMA_IMPLEMENTATION
#include "memory.h"

namespace {

VkResult allocate(void* user, const FwMemoryRequest* request, FwMemoryBlock* block) {
    const auto allocator = static_cast<VmaAllocator>(user);
    VmaAllocationCreateInfo wanted{.preferredFlags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT};
    if (request->memory != FW_MEMORY_DEVICE) {
        wanted.flags = VMA_ALLOCATION_CREATE_MAPPED_BIT;
        wanted.requiredFlags = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
        wanted.preferredFlags = request->memory == FW_MEMORY_READBACK ? VK_MEMORY_PROPERTY_HOST_CACHED_BIT : 0;
    }
    if (request->dedicated_image || request->dedicated_buffer)
        wanted.flags |= VMA_ALLOCATION_CREATE_DEDICATED_MEMORY_BIT;

    VmaAllocation allocation;
    VmaAllocationInfo got;
    VkResult result;
    if (request->dedicated_image)
        result = vmaAllocateMemoryForImage(allocator, request->dedicated_image, &wanted, &allocation, &got);
    else if (request->dedicated_buffer)
        result = vmaAllocateMemoryForBuffer(allocator, request->dedicated_buffer, &wanted, &allocation, &got);
    else
        result = vmaAllocateMemory(allocator, &request->requirements, &wanted, &allocation, &got);
    if (result != VK_SUCCESS) return result;
    *block = {.size = block->size,
              .memory = got.deviceMemory,
              .offset = got.offset,
              .mapped = got.pMappedData,
              .coherent = true,
              .token = reinterpret_cast<uintptr_t>(allocation)};
    return VK_SUCCESS;
}

void release(void* user, const FwMemoryBlock* block) {
    vmaFreeMemory(static_cast<VmaAllocator>(user), reinterpret_cast<VmaAllocation>(block->token));
}

}  // namespace

Memory::Memory(VkInstance instance, VkPhysicalDevice physical, VkDevice device) : device(device) {
    const VmaAllocatorCreateInfo info{.flags = VMA_ALLOCATOR_CREATE_BUFFER_DEVICE_ADDRESS_BIT,
                                      .physicalDevice = physical,
                                      .device = device,
                                      .instance = instance,
                                      .vulkanApiVersion = VK_API_VERSION_1_3};
    check(vmaCreateAllocator(&info, &allocator));
}

Memory::~Memory() {
    for (auto [image, allocation] : images) vmaDestroyImage(allocator, image, allocation);
    for (auto [buffer, allocation] : buffers) vmaDestroyBuffer(allocator, buffer, allocation);
    vmaDestroyAllocator(allocator);
}

void Memory::lend(FwDeviceDesc& desc) const {
    desc.allocate = allocate;
    desc.free = release;
    desc.user = allocator;
    desc.allocates_addresses = true;
}

VkImage Memory::image(VkFormat format, VkExtent2D size, uint32_t layers, VkImageUsageFlags usage) {
    const VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                 .imageType = VK_IMAGE_TYPE_2D,
                                 .format = format,
                                 .extent = {size.width, size.height, 1},
                                 .mipLevels = 1,
                                 .arrayLayers = layers,
                                 .samples = VK_SAMPLE_COUNT_1_BIT,
                                 .usage = usage};
    const VmaAllocationCreateInfo wanted{.usage = VMA_MEMORY_USAGE_AUTO};
    auto& [image, allocation] = images.emplace_back();
    check(vmaCreateImage(allocator, &info, &wanted, &image, &allocation, nullptr));
    return image;
}

VkBuffer Memory::buffer(VkDeviceSize bytes, VkBufferUsageFlags usage) {
    const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = bytes, .usage = usage};
    const VmaAllocationCreateInfo wanted{.usage = VMA_MEMORY_USAGE_AUTO};
    auto& [buffer, allocation] = buffers.emplace_back();
    check(vmaCreateBuffer(allocator, &info, &wanted, &buffer, &allocation, nullptr));
    return buffer;
}

VkDeviceAddress Memory::upload(std::span<const std::byte> bytes) {
    const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                  .size = bytes.size(),
                                  .usage = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
                                           VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR};
    const VmaAllocationCreateInfo wanted{.flags = VMA_ALLOCATION_CREATE_HOST_ACCESS_SEQUENTIAL_WRITE_BIT,
                                         .usage = VMA_MEMORY_USAGE_AUTO};
    auto& [buffer, allocation] = buffers.emplace_back();
    check(vmaCreateBufferWithAlignment(allocator, &info, &wanted, 16, &buffer, &allocation, nullptr));
    check(vmaCopyMemoryToAllocation(allocator, bytes.data(), allocation, 0, bytes.size()));
    const VkBufferDeviceAddressInfo whose{.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, .buffer = buffer};
    return vkGetBufferDeviceAddress(device, &whose);
}
