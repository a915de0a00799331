#include "engine.h"

#include <cmath>
#include <fstream>
#include <stdexcept>
#include <string>

#include "scene_frag.h"
#include "scene_vert.h"

namespace {

constexpr VkRect2D AREA{{0, 0}, {WIDTH, HEIGHT}};

struct Constants {
    Mat4 view_proj;
    alignas(16) Vec3 centre, size, color;
};

void check(VkResult result) {
    if (result < 0) throw std::runtime_error("a Vulkan call failed with " + std::to_string(result));
}

Mat4 multiply(const Mat4& a, const Mat4& b) {
    Mat4 product{};
    for (int cell = 0; cell < 16; cell++)
        for (int k = 0; k < 4; k++) product[cell] += a[k * 4 + cell % 4] * b[cell / 4 * 4 + k];
    return product;
}

// One unit across.
Cube unit_cube() {
    constexpr float CORNERS[4][2] = {{-0.5f, -0.5f}, {0.5f, -0.5f}, {0.5f, 0.5f}, {-0.5f, 0.5f}};
    constexpr int TRIANGLES[6] = {0, 1, 2, 0, 2, 3};
    Cube cube{};
    for (int face = 0; face < 6; face++) {
        const int axis = face / 2;
        const float side = face % 2 ? -1.0f : 1.0f;
        for (int corner = 0; corner < 4; corner++) {
            Vertex& vertex = cube.vertices[face * 4 + corner];
            vertex.normal[axis] = side;
            vertex.position[axis] = 0.5f * side;
            vertex.position[(axis + 1) % 3] = CORNERS[corner][0] * side;
            vertex.position[(axis + 2) % 3] = CORNERS[corner][1];
        }
        for (int index = 0; index < 6; index++) cube.indices[face * 6 + index] = face * 4 + TRIANGLES[index];
    }
    return cube;
}

}  // namespace

Mat4 view_matrix() {
    // The camera looks at a point 0.4 above the origin, from this far away from it.
    constexpr float x = 2.5f, y = 2.1f, z = 4, height = 0.4f;
    const float flat = std::hypot(x, z), far = std::hypot(flat, y);
    const Vec3 right{z / flat, 0, -x / flat}, back{x / far, y / far, z / far};
    const Vec3 up{back[1] * right[2], flat / far, -back[1] * right[0]};
    return {right[0], up[0], back[0], 0, right[1], up[1], back[1], 0, right[2], up[2], back[2], 0,
            0, -up[1] * height, -back[1] * height - far, 1};
}

Mat4 projection_matrix() {
    constexpr float near = 0.1f, far = 100;
    const float zoom = 1 / std::tan(0.35f), depth = far / (near - far);
    return {zoom * HEIGHT / WIDTH, 0, 0, 0, 0, -zoom, 0, 0, 0, 0, depth, -1, 0, 0, near * depth, 0};
}

Engine::Engine(uint32_t api_version) {
    VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = api_version};
    VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    check(vkCreateInstance(&info, nullptr, &instance));
    uint32_t count = 0;
    check(vkEnumeratePhysicalDevices(instance, &count, nullptr));
    std::vector<VkPhysicalDevice> devices(count);
    check(vkEnumeratePhysicalDevices(instance, &count, devices.data()));
    physical = devices.at(0);

    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, nullptr);
    std::vector<VkQueueFamilyProperties> families(count);
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families.data());
    while (~families.at(queue_family).queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT)) queue_family++;
}

void Engine::start(VkDeviceCreateInfo info) {
    const float priority = 1;
    VkDeviceQueueCreateInfo one_queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = queue_family, .queueCount = 1, .pQueuePriorities = &priority};
    info.queueCreateInfoCount = 1;
    info.pQueueCreateInfos = &one_queue;
    check(vkCreateDevice(physical, &info, nullptr, &device));
    vkGetDeviceQueue(device, queue_family, 0, &queue);
    VkCommandPoolCreateInfo pool_info{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                      .queueFamilyIndex = queue_family};
    check(vkCreateCommandPool(device, &pool_info, nullptr, &pool));
    VkCommandBufferAllocateInfo one_buffer{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                           .commandPool = pool, .commandBufferCount = 1};
    check(vkAllocateCommandBuffers(device, &one_buffer, &commands));

    const VkImageUsageFlags drawn = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
    color = create_target(VK_FORMAT_R8G8B8A8_SRGB, drawn, VK_IMAGE_ASPECT_COLOR_BIT);
    normal = create_target(VK_FORMAT_R16G16B16A16_SFLOAT, drawn, VK_IMAGE_ASPECT_COLOR_BIT);
    depth = create_target(VK_FORMAT_D32_SFLOAT_S8_UINT, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT,
                          VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT);
    const VkBufferUsageFlags mesh = VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT;
    *static_cast<Cube*>(create_buffer(sizeof(Cube), mesh, &cube)) = unit_cube();
    pixels = static_cast<char*>(create_buffer(WIDTH * HEIGHT * 4, VK_BUFFER_USAGE_TRANSFER_DST_BIT, &readback));
    create_pipeline();
}

Engine::~Engine() {
    if (device) {
        for (const Target& target : {color, normal, depth}) {
            vkDestroyImageView(device, target.view, nullptr);
            vkDestroyImage(device, target.image, nullptr);
        }
        for (VkBuffer buffer : {cube, readback}) vkDestroyBuffer(device, buffer, nullptr);
        for (VkDeviceMemory memory : memories) vkFreeMemory(device, memory, nullptr);
        vkDestroyPipeline(device, pipeline, nullptr);
        vkDestroyPipelineLayout(device, layout, nullptr);
        vkDestroyCommandPool(device, pool, nullptr);
        vkDestroyDevice(device, nullptr);
    }
    vkDestroyInstance(instance, nullptr);
}

VkDeviceMemory Engine::allocate(VkMemoryRequirements needs, VkMemoryPropertyFlags flags) {
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(physical, &memory);
    for (uint32_t type = 0; type < memory.memoryTypeCount; type++) {
        if (!(needs.memoryTypeBits >> type & 1) || ~memory.memoryTypes[type].propertyFlags & flags) continue;
        VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, type};
        check(vkAllocateMemory(device, &info, nullptr, &memories.emplace_back()));
        return memories.back();
    }
    throw std::runtime_error("no memory type fits");
}

void* Engine::create_buffer(VkDeviceSize size, VkBufferUsageFlags usage, VkBuffer* buffer) {
    VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = usage};
    check(vkCreateBuffer(device, &info, nullptr, buffer));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device, *buffer, &needs);
    VkDeviceMemory memory = allocate(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    check(vkBindBufferMemory(device, *buffer, memory, 0));
    void* address;
    check(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, &address));
    return address;
}

Target Engine::create_target(VkFormat format, VkImageUsageFlags attachment, VkImageAspectFlags aspects) {
    Target target{.format = format, .usage = attachment | VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT,
                  .range = {aspects, 0, 1, 0, 1}};
    VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO, .imageType = VK_IMAGE_TYPE_2D,
                           .format = format, .extent = {WIDTH, HEIGHT, 1}, .mipLevels = 1, .arrayLayers = 1,
                           .samples = VK_SAMPLE_COUNT_1_BIT, .usage = target.usage};
    check(vkCreateImage(device, &info, nullptr, &target.image));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(device, target.image, &needs);
    check(vkBindImageMemory(device, target.image, allocate(needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT), 0));
    VkImageViewCreateInfo view{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = target.image,
                               .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = format, .subresourceRange = target.range};
    check(vkCreateImageView(device, &view, nullptr, &target.view));
    return target;
}

void Engine::create_pipeline() {
    VkPushConstantRange constants{VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof(Constants)};
    VkPipelineLayoutCreateInfo layout_info{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                           .pushConstantRangeCount = 1, .pPushConstantRanges = &constants};
    check(vkCreatePipelineLayout(device, &layout_info, nullptr, &layout));
    auto stage = [&](VkShaderStageFlagBits kind, const auto& code) {
        VkShaderModuleCreateInfo module{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, sizeof code, code};
        VkPipelineShaderStageCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                             .stage = kind, .pName = "main"};
        check(vkCreateShaderModule(device, &module, nullptr, &info.module));
        return info;
    };
    VkPipelineShaderStageCreateInfo stages[] = {stage(VK_SHADER_STAGE_VERTEX_BIT, scene_vert),
                                                stage(VK_SHADER_STAGE_FRAGMENT_BIT, scene_frag)};

    VkVertexInputBindingDescription binding{.stride = sizeof(Vertex)};
    VkVertexInputAttributeDescription attributes[] = {{0, 0, VK_FORMAT_R32G32B32_SFLOAT, offsetof(Vertex, position)},
                                                      {1, 0, VK_FORMAT_R32G32B32_SFLOAT, offsetof(Vertex, normal)}};
    VkPipelineVertexInputStateCreateInfo input{VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
                                               nullptr, 0, 1, &binding, 2, attributes};
    VkPipelineInputAssemblyStateCreateInfo assembly{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    VkViewport whole{0, 0, WIDTH, HEIGHT, 0, 1};
    VkPipelineViewportStateCreateInfo viewport{VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
                                               nullptr, 0, 1, &whole, 1, &AREA};
    VkPipelineRasterizationStateCreateInfo raster{.sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
                                                  .cullMode = VK_CULL_MODE_BACK_BIT, .lineWidth = 1};
    VkPipelineMultisampleStateCreateInfo samples{.sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                 .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    VkPipelineDepthStencilStateCreateInfo test{.sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
                                               .depthTestEnable = true, .depthWriteEnable = true,
                                               .depthCompareOp = VK_COMPARE_OP_LESS};
    VkPipelineColorBlendAttachmentState writes[] = {{.colorWriteMask = 0xf}, {.colorWriteMask = 0xf}};
    VkPipelineColorBlendStateCreateInfo blend{.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                              .attachmentCount = 2, .pAttachments = writes};
    VkFormat colors[] = {color.format, normal.format};
    VkPipelineRenderingCreateInfo formats{VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                          nullptr, 0, 2, colors, depth.format, depth.format};
    VkGraphicsPipelineCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO, .pNext = &formats, .stageCount = 2, .pStages = stages,
        .pVertexInputState = &input, .pInputAssemblyState = &assembly, .pViewportState = &viewport,
        .pRasterizationState = &raster, .pMultisampleState = &samples, .pDepthStencilState = &test,
        .pColorBlendState = &blend, .layout = layout};
    check(vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline));
    for (const auto& one : stages) vkDestroyShaderModule(device, one.module, nullptr);
}

void Engine::transition(const Target& target, VkImageLayout from, VkImageLayout to) {
    VkImageMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                 .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                 .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                 .oldLayout = from, .newLayout = to,
                                 .image = target.image, .subresourceRange = target.range};
    const VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    vkCmdPipelineBarrier(commands, all, all, 0, 0, nullptr, 0, nullptr, 1, &barrier);
}

VkCommandBuffer Engine::begin() {
    check(vkResetCommandPool(device, pool, 0));
    VkCommandBufferBeginInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    check(vkBeginCommandBuffer(commands, &info));
    for (const Target& target : {color, normal, depth})
        transition(target, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL);
    return commands;
}

void Engine::draw_boxes() {
    auto cleared = [](const Target& target, VkClearValue value) {
        return VkRenderingAttachmentInfo{.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO, .imageView = target.view,
                                         .imageLayout = VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL,
                                         .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR, .clearValue = value};
    };
    VkRenderingAttachmentInfo colors[] = {cleared(color, {.color = {{0.02f, 0.03f, 0.05f, 1}}}), cleared(normal, {})};
    VkRenderingAttachmentInfo far = cleared(depth, {.depthStencil = {1, 0}});
    VkRenderingInfo info{VK_STRUCTURE_TYPE_RENDERING_INFO, nullptr, 0, AREA, 1, 0, 2, colors, &far, &far};
    vkCmdBeginRendering(commands, &info);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    const VkDeviceSize start = 0;
    vkCmdBindVertexBuffers(commands, 0, 1, &cube, &start);
    vkCmdBindIndexBuffer(commands, cube, offsetof(Cube, indices), VK_INDEX_TYPE_UINT16);
    for (const Cuboid& box : BOXES) {
        Constants constants{multiply(projection_matrix(), view_matrix()), box.centre, box.size, box.color};
        vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof constants, &constants);
        vkCmdDrawIndexed(commands, 36, 1, 0, 0, 0);
    }
    vkCmdEndRendering(commands);
}

void Engine::submit_and_wait() {
    transition(color, VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
    VkBufferImageCopy region{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                             .imageExtent = {WIDTH, HEIGHT, 1}};
    vkCmdCopyImageToBuffer(commands, color.image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, readback, 1, &region);
    VkMemoryBarrier to_host{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                            VK_ACCESS_TRANSFER_WRITE_BIT, VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0,
                         1, &to_host, 0, nullptr, 0, nullptr);
    check(vkEndCommandBuffer(commands));
    VkSubmitInfo submit{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    check(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
    check(vkQueueWaitIdle(queue));
}

void Engine::save_ppm(const char* path) const {
    std::ofstream file(path, std::ios::binary);
    file << "P6 " << WIDTH << ' ' << HEIGHT << " 255\n";
    for (uint32_t pixel = 0; pixel < WIDTH * HEIGHT; pixel++) file.write(pixels + pixel * 4, 3);
    if (!file.flush()) throw std::runtime_error(std::string("cannot write ") + path);
}
