#include "pipelines.h"

#include "animate_comp.h"
#include "cull_comp.h"
#include "occluders_mesh.h"
#include "reduce_comp.h"
#include "scene_frag.h"
#include "scene_mesh.h"
#include "screen_vert.h"
#include "tonemap_frag.h"
#include "upscale_frag.h"

namespace {

constexpr auto VERTEX = VK_SHADER_STAGE_VERTEX_BIT, MESH = VK_SHADER_STAGE_MESH_BIT_EXT,
               FRAGMENT = VK_SHADER_STAGE_FRAGMENT_BIT, COMPUTE = VK_SHADER_STAGE_COMPUTE_BIT;

// The bindings of set 1.
enum Pushed : uint32_t { FIRST_IMAGE, SECOND_IMAGE, WRITTEN_IMAGE, STRUCTURE };
constexpr VkDescriptorSetLayoutBinding PUSHED[] = {
    {FIRST_IMAGE, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, 1, FRAGMENT | COMPUTE},
    {SECOND_IMAGE, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, 1, FRAGMENT | COMPUTE},
    {WRITTEN_IMAGE, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, 1, COMPUTE},
    {STRUCTURE, VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR, 1, FRAGMENT},
};

}  // namespace

Pipelines::Pipelines(const Gpu& gpu, std::span<const VkImageView> textures) : gpu(gpu) {
    create_layout(textures);
    animate = compute(animate_comp);
    reduce = compute(reduce_comp);
    cull = compute(cull_comp);
    occluders = graphics({{MESH, occluders_mesh}}, {.depth = DEPTH_FORMAT});
    scene = graphics({{MESH, scene_mesh}, {FRAGMENT, scene_frag}}, {COLOR_FORMAT, DEPTH_FORMAT, SAMPLES});
    upscale = graphics({{VERTEX, screen_vert}, {FRAGMENT, upscale_frag}},
                       {.color = COLOR_FORMAT, .depth = DEPTH_FORMAT, .depth_test = VK_COMPARE_OP_ALWAYS});
    tonemap = graphics({{VERTEX, screen_vert}, {FRAGMENT, tonemap_frag}}, {.color = COLOR_FORMAT});
}

Pipelines::~Pipelines() {
    for (Pipeline pipeline : {animate, occluders, reduce, cull, scene, upscale, tonemap})
        vkDestroyPipeline(gpu.device, pipeline.handle, nullptr);
    for (VkShaderModule module : modules) vkDestroyShaderModule(gpu.device, module, nullptr);
    vkDestroyPipelineLayout(gpu.device, layout, nullptr);
    vkDestroyDescriptorPool(gpu.device, pool, nullptr);
    for (VkDescriptorSetLayout set : set_layouts) vkDestroyDescriptorSetLayout(gpu.device, set, nullptr);
    vkDestroySampler(gpu.device, sampler, nullptr);
}

// Shaders get the images that a pass samples, in order, the one that it writes, and the first structure that it traces.
void Pipelines::bind(const Pass& pass, Pipeline pipeline, const Constants& constants) const {
    vkCmdBindPipeline(pass.commands, pipeline.point, pipeline.handle);
    vkCmdBindDescriptorSets(pass.commands, pipeline.point, layout, 0, 1, &texture_set, 0, nullptr);
    vkCmdPushConstants(pass.commands, layout, VK_SHADER_STAGE_ALL, 0, sizeof constants, &constants);

    auto push = [&](uint32_t binding, const FwBound& bound) {
        const VkDescriptorImageInfo image{.imageView = bound.view, .imageLayout = bound.layout};
        const VkWriteDescriptorSetAccelerationStructureKHR structure{
            .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR,
            .accelerationStructureCount = 1,
            .pAccelerationStructures = &bound.structure};
        const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                         .pNext = bound.structure ? &structure : nullptr,
                                         .dstBinding = binding,
                                         .descriptorCount = 1,
                                         .descriptorType = PUSHED[binding].descriptorType,
                                         .pImageInfo = &image};
        gpu.vkCmdPushDescriptorSetKHR(pass.commands, pipeline.point, layout, 1, 1, &write);
    };
    uint32_t images = 0, structures = 0;
    for (size_t index = 0; index < pass.uses.size(); index++) {
        const FwUsage usage = pass.uses[index].usage;
        const FwBound& bound = *pass.context->uses[index];
        if (usage == FW_USAGE_SAMPLED) push(FIRST_IMAGE + images++, bound);
        if (usage == FW_USAGE_STORAGE_WRITE && bound.image) push(WRITTEN_IMAGE, bound);
        if (usage == FW_USAGE_TRACED && structures++ == 0) push(STRUCTURE, bound);
    }
}

void Pipelines::create_layout(std::span<const VkImageView> textures) {
    const VkSamplerCreateInfo trilinear{.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                        .magFilter = VK_FILTER_LINEAR,
                                        .minFilter = VK_FILTER_LINEAR,
                                        .mipmapMode = VK_SAMPLER_MIPMAP_MODE_LINEAR,
                                        .maxLod = VK_LOD_CLAMP_NONE};
    check(vkCreateSampler(gpu.device, &trilinear, nullptr, &sampler));

    const uint32_t count = textures.size();
    const VkDescriptorSetLayoutBinding lasting[] = {{0, VK_DESCRIPTOR_TYPE_SAMPLER, 1, FRAGMENT, &sampler},
                                                    {1, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, count, FRAGMENT}};
    const VkDescriptorSetLayoutCreateInfo sets[] = {{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                     .bindingCount = std::size(lasting),
                                                     .pBindings = lasting},
                                                    {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                     .flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR,
                                                     .bindingCount = std::size(PUSHED),
                                                     .pBindings = PUSHED}};
    for (int set : {0, 1}) check(vkCreateDescriptorSetLayout(gpu.device, &sets[set], nullptr, &set_layouts[set]));
    const VkPushConstantRange constants{VK_SHADER_STAGE_ALL, 0, sizeof(Constants)};
    const VkPipelineLayoutCreateInfo info{
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 2, set_layouts, 1, &constants};
    check(vkCreatePipelineLayout(gpu.device, &info, nullptr, &layout));

    const VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_SAMPLER, 1}, {VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, count}};
    const VkDescriptorPoolCreateInfo room{VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, 2, sizes};
    check(vkCreateDescriptorPool(gpu.device, &room, nullptr, &pool));
    const VkDescriptorSetAllocateInfo one{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool, 1,
                                          set_layouts};
    check(vkAllocateDescriptorSets(gpu.device, &one, &texture_set));
    std::vector<VkDescriptorImageInfo> images;
    for (VkImageView view : textures)
        images.push_back({VK_NULL_HANDLE, view, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL});
    const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     .dstSet = texture_set,
                                     .dstBinding = 1,
                                     .descriptorCount = count,
                                     .descriptorType = VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
                                     .pImageInfo = images.data()};
    vkUpdateDescriptorSets(gpu.device, 1, &write, 0, nullptr);
}

VkPipelineShaderStageCreateInfo Pipelines::stage(Shader shader) {
    const VkShaderModuleCreateInfo info{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                        .codeSize = shader.code.size_bytes(),
                                        .pCode = shader.code.data()};
    check(vkCreateShaderModule(gpu.device, &info, nullptr, &modules.emplace_back()));
    return {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
            .stage = shader.stage,
            .module = modules.back(),
            .pName = "main"};
}

Pipeline Pipelines::compute(std::span<const uint32_t> code) {
    const VkComputePipelineCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .stage = stage({COMPUTE, code}), .layout = layout};
    Pipeline pipeline{VK_PIPELINE_BIND_POINT_COMPUTE};
    check(vkCreateComputePipelines(gpu.device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline.handle));
    return pipeline;
}

// The graph sets the viewport and the scissor, so both are dynamic.
Pipeline Pipelines::graphics(std::initializer_list<Shader> shaders, Targets targets) {
    std::vector<VkPipelineShaderStageCreateInfo> stages;
    for (Shader shader : shaders) stages.push_back(stage(shader));
    const uint32_t colors = targets.color != VK_FORMAT_UNDEFINED;
    const VkPipelineRenderingCreateInfo formats{.sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                                .colorAttachmentCount = colors,
                                                .pColorAttachmentFormats = &targets.color,
                                                .depthAttachmentFormat = targets.depth};
    const VkPipelineVertexInputStateCreateInfo input{.sType =
                                                         VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
    const VkPipelineInputAssemblyStateCreateInfo assembly{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    const VkPipelineViewportStateCreateInfo viewport{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1, .scissorCount = 1};
    const VkPipelineRasterizationStateCreateInfo raster{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
        .cullMode = VK_CULL_MODE_BACK_BIT,
        .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo samples{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, .rasterizationSamples = targets.samples};
    const VkPipelineDepthStencilStateCreateInfo depth{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
        .depthTestEnable = true,
        .depthWriteEnable = true,
        .depthCompareOp = targets.depth_test};
    const VkPipelineColorBlendAttachmentState replace{.colorWriteMask = 0xf};
    const VkPipelineColorBlendStateCreateInfo blend{.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                    .attachmentCount = colors,
                                                    .pAttachments = &replace};
    const VkDynamicState states[] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
    const VkPipelineDynamicStateCreateInfo dynamic{.sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
                                                   .dynamicStateCount = std::size(states),
                                                   .pDynamicStates = states};
    const VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                            .pNext = &formats,
                                            .stageCount = uint32_t(stages.size()),
                                            .pStages = stages.data(),
                                            .pVertexInputState = &input,
                                            .pInputAssemblyState = &assembly,
                                            .pViewportState = &viewport,
                                            .pRasterizationState = &raster,
                                            .pMultisampleState = &samples,
                                            .pDepthStencilState = &depth,
                                            .pColorBlendState = &blend,
                                            .pDynamicState = &dynamic,
                                            .layout = layout};
    Pipeline pipeline{VK_PIPELINE_BIND_POINT_GRAPHICS};
    check(vkCreateGraphicsPipelines(gpu.device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline.handle));
    return pipeline;
}
