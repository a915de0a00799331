#include "gpu.h"

#include <algorithm>
#include <future>

namespace {

VkAccelerationStructureBuildGeometryInfoKHR build_info(const Geometry& geometry) {
    return {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
            .type = geometry.level,
            .geometryCount = 1,
            .pGeometries = &geometry.source};
}

void submit(VkQueue queue, const FwSegment& segment, VkCommandBuffer buffer, VkFence fence) {
    auto describe = [](FwSignal signal) {
        return VkSemaphoreSubmitInfo{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO,
                                     .semaphore = signal.semaphore,
                                     .value = signal.value,
                                     .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
    };
    VkSemaphoreSubmitInfo waits[std::size(FwSegment{}.waits)];
    std::ranges::transform(segment.waits, waits, describe);
    const VkSemaphoreSubmitInfo signal = describe(segment.signal);
    const VkCommandBufferSubmitInfo commands{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
                                             .commandBuffer = buffer};
    const VkSubmitInfo2 info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                             .waitSemaphoreInfoCount = segment.wait_count,
                             .pWaitSemaphoreInfos = waits,
                             .commandBufferInfoCount = 1,
                             .pCommandBufferInfos = &commands,
                             .signalSemaphoreInfoCount = signal.semaphore != VK_NULL_HANDLE,
                             .pSignalSemaphoreInfos = &signal};
    check(vkQueueSubmit2(queue, 1, &info, fence));
}

}  // namespace

Gpu::Gpu() {
    choose_device();

    // What the engine's own passes need.
    VkPhysicalDeviceMeshShaderFeaturesEXT meshes{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT,
                                                 .meshShader = true};
    VkPhysicalDeviceRayQueryFeaturesKHR rays{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_QUERY_FEATURES_KHR, .pNext = &meshes, .rayQuery = true};
    VkPhysicalDeviceAccelerationStructureFeaturesKHR structures{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR,
        .pNext = &rays,
        .accelerationStructure = true};
    VkPhysicalDeviceVulkan13Features v13{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                         .pNext = &structures};
    VkPhysicalDeviceVulkan12Features v12{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                         .pNext = &v13,
                                         .shaderSampledImageArrayNonUniformIndexing = true,
                                         .runtimeDescriptorArray = true,
                                         .bufferDeviceAddress = true};
    VkPhysicalDeviceVulkan11Features v11{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, .pNext = &v12, .shaderDrawParameters = true};
    VkPhysicalDeviceFeatures v10{.multiDrawIndirect = true, .textureCompressionBC = true};
    std::vector<const char*> names{VK_EXT_MESH_SHADER_EXTENSION_NAME, VK_KHR_RAY_QUERY_EXTENSION_NAME,
                                   VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME,
                                   VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME};

    // What Framewright can use. That includes push descriptors and timeline semaphores, which the engine uses too.
    FwDeviceFeatures wanted;
    check(fw_supported_features(vkGetInstanceProcAddr, instance, physical, &wanted));
    check(fw_enable_features(wanted, &v10, &v12, &v13));
    FwExtensions extensions{.size = sizeof extensions};
    check(fw_device_extensions(wanted, VK_API_VERSION_1_3, &extensions));
    names.insert(names.end(), extensions.names, extensions.names + extensions.count);
    meshes.pNext = extensions.chain;

    const float priority = 1;
    std::vector<VkDeviceQueueCreateInfo> one_each;
    for (uint32_t family : families)
        one_each.push_back({.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                            .queueFamilyIndex = family,
                            .queueCount = 1,
                            .pQueuePriorities = &priority});
    const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .pNext = &v11,
                                  .queueCreateInfoCount = uint32_t(one_each.size()),
                                  .pQueueCreateInfos = one_each.data(),
                                  .enabledExtensionCount = uint32_t(names.size()),
                                  .ppEnabledExtensionNames = names.data(),
                                  .pEnabledFeatures = &v10};
    if (vkCreateDevice(physical, &info, nullptr, &device) != VK_SUCCESS)
        throw std::runtime_error("this sample needs a device with mesh shaders, ray queries and BC textures");
    for (uint32_t family : families) vkGetDeviceQueue(device, family, 0, &queues.emplace_back());
#define LOAD(name) name = reinterpret_cast<PFN_##name>(vkGetDeviceProcAddr(device, #name));
    EXTENSION_FUNCTIONS(LOAD)

    FwDeviceDesc desc{.size = sizeof desc,
                      .get_instance_proc_addr = vkGetInstanceProcAddr,
                      .instance = instance,
                      .api_version = VK_API_VERSION_1_3,
                      .physical_device = physical,
                      .device = device,
                      .queue_family = families[FW_QUEUE_GRAPHICS],
                      .compute_queue_family = families.size() > 1 ? &families[FW_QUEUE_COMPUTE] : nullptr,
                      .create_info = &info};
    memory.emplace(instance, physical, device).lend(desc);
    FwDevice* borrowed;
    check(fw_device_borrow(&desc, &borrowed));
    lent.reset(borrowed);
}

void Gpu::choose_device() {
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    check(vkCreateInstance(&info, nullptr, &instance));
    uint32_t count = 1;
    check(vkEnumeratePhysicalDevices(instance, &count, &physical));
    if (count == 0) throw std::runtime_error("there is no Vulkan device");

    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, nullptr);
    std::vector<VkQueueFamilyProperties> offered(count);
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, offered.data());
    constexpr VkQueueFlags BOTH = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    for (VkQueueFlags wanted : {BOTH, VkQueueFlags(VK_QUEUE_COMPUTE_BIT)}) {
        const auto found =
            std::ranges::find_if(offered, [=](auto& family) { return (family.queueFlags & BOTH) == wanted; });
        if (found == offered.end()) break;
        families.push_back(found - offered.begin());
    }
    if (families.empty()) throw std::runtime_error("the device has no graphics queue");
}

Gpu::~Gpu() {
    lent.reset();
    memory.reset();
    for (const Flight& flight : flights) {
        vkDestroyFence(device, flight.fence, nullptr);
        spare.insert(spare.end(), flight.commands.begin(), flight.commands.end());
    }
    for (const Commands& commands : spare) vkDestroyCommandPool(device, commands.pool, nullptr);
    vkDestroyDevice(device, nullptr);
    vkDestroyInstance(instance, nullptr);
}

void Gpu::record_and_submit(FwRenderer* renderer) {
    Flight& flight = flights.emplace_back();
    const VkFenceCreateInfo unsignalled{.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    check(vkCreateFence(device, &unsignalled, nullptr, &flight.fence));
    auto record = [](void* self, const FwSegments* frame, size_t count) {
        return succeeds([=] { static_cast<Gpu*>(self)->record(frame, count); });
    };
    check(fw_record_segments(renderer, record, this));
    check(fw_frame_number(renderer, &flight.number));

    // The last segment follows all the others, so its fence covers the frame.
    for (size_t index = 0; index < segments.size(); index++)
        submit(queues[segments[index].queue], segments[index], flight.commands[index].buffer,
               index + 1 == segments.size() ? flight.fence : VK_NULL_HANDLE);
    finish(renderer, FRAMES_IN_FLIGHT);
}

void Gpu::record(const FwSegments* frame, size_t count) {
    std::vector<Commands>& commands = flights.back().commands;
    segments.assign(count, {.size = sizeof(FwSegment)});
    for (size_t index = 0; index < count; index++) {
        check(fw_segment(frame, index, &segments[index]));
        commands.push_back(take_commands(segments[index].queue));
    }
    // An engine would give these to its job system.
    auto record_share = [&](size_t thread) {
        const VkCommandBufferBeginInfo once{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                            .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
        for (size_t index = thread; index < count; index += RECORDING_THREADS) {
            check(vkBeginCommandBuffer(commands[index].buffer, &once));
            check(fw_record_segment(frame, index, commands[index].buffer));
            check(vkEndCommandBuffer(commands[index].buffer));
        }
    };
    std::vector<std::future<void>> jobs;
    for (size_t thread = 0; thread < RECORDING_THREADS; thread++)
        jobs.push_back(std::async(std::launch::async, record_share, thread));
    for (auto& job : jobs) job.get();
}

Gpu::Commands Gpu::take_commands(FwQueue queue) {
    Commands commands{queue};
    if (const auto found = std::ranges::find(spare, queue, &Commands::queue); found != spare.end()) {
        commands = *found;
        spare.erase(found);
        check(vkResetCommandPool(device, commands.pool, 0));
        return commands;
    }
    const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                       .queueFamilyIndex = families[queue]};
    check(vkCreateCommandPool(device, &pool, nullptr, &commands.pool));
    const VkCommandBufferAllocateInfo one{
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = commands.pool, .commandBufferCount = 1};
    check(vkAllocateCommandBuffers(device, &one, &commands.buffer));
    return commands;
}

void Gpu::finish(FwRenderer* renderer, size_t leaving) {
    for (; flights.size() > leaving; flights.pop_front()) {
        const Flight& oldest = flights.front();
        check(vkWaitForFences(device, 1, &oldest.fence, true, UINT64_MAX));
        check(fw_finish_frame(renderer, oldest.number));
        vkDestroyFence(device, oldest.fence, nullptr);
        spare.insert(spare.end(), oldest.commands.begin(), oldest.commands.end());
    }
}

size_t Gpu::async_segments() const {
    return std::ranges::count(segments, FwQueue(FW_QUEUE_COMPUTE), &FwSegment::queue);
}

VkAccelerationStructureBuildSizesInfoKHR Gpu::build_sizes(const Geometry& geometry) const {
    const auto info = build_info(geometry);
    VkAccelerationStructureBuildSizesInfoKHR sizes{.sType =
                                                       VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
    vkGetAccelerationStructureBuildSizesKHR(device, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, &info,
                                            &geometry.primitives, &sizes);
    // A transient buffer is a whole number of words.
    sizes.buildScratchSize = (sizes.buildScratchSize + 3) / 4 * 4;
    return sizes;
}

void Gpu::build(VkCommandBuffer commands, const Geometry& geometry, VkAccelerationStructureKHR into,
                VkDeviceAddress scratch) const {
    auto info = build_info(geometry);
    info.dstAccelerationStructure = into;
    info.scratchData.deviceAddress = scratch;
    const VkAccelerationStructureBuildRangeInfoKHR all{.primitiveCount = geometry.primitives}, *ranges = &all;
    vkCmdBuildAccelerationStructuresKHR(commands, 1, &info, &ranges);
}
