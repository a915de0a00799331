// The engine's pipelines. All share one layout: set 0 holds every texture, set 1 is pushed from a pass's uses, and
// buffers are addresses among the push constants.
#pragma once

#include "graph.h"
#include "world.h"

constexpr VkFormat COLOR_FORMAT = VK_FORMAT_R16G16B16A16_SFLOAT, DEPTH_FORMAT = VK_FORMAT_D32_SFLOAT;
constexpr VkSampleCountFlagBits SAMPLES = VK_SAMPLE_COUNT_4_BIT;

// As in shaders/common.glsl. Each pass sets those that it reads.
struct Constants {
    Mat4 view_proj;
    VkDeviceAddress cube, props, transforms, batches, instances, bottom;
    float time;
    uint32_t count, area[2];
};

struct Pipeline {
    VkPipelineBindPoint point;
    VkPipeline handle;
};

class Pipelines {
public:
    Pipelines(const Gpu& gpu, std::span<const VkImageView> textures);
    Pipelines(const Pipelines&) = delete;
    ~Pipelines();

    void bind(const Pass& pass, Pipeline pipeline, const Constants& constants = {}) const;

    Pipeline animate, occluders, reduce, cull, scene, upscale, tonemap;

private:
    struct Shader {
        VkShaderStageFlagBits stage;
        std::span<const uint32_t> code;
    };
    struct Targets {
        VkFormat color, depth;
        VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT;
        VkCompareOp depth_test = VK_COMPARE_OP_GREATER;
    };

    void create_layout(std::span<const VkImageView> textures);
    VkPipelineShaderStageCreateInfo stage(Shader shader);
    Pipeline compute(std::span<const uint32_t> code);
    Pipeline graphics(std::initializer_list<Shader> shaders, Targets targets);

    const Gpu& gpu;
    VkSampler sampler;
    VkDescriptorSetLayout set_layouts[2];
    VkDescriptorPool pool;
    VkDescriptorSet texture_set;
    VkPipelineLayout layout;
    std::vector<VkShaderModule> modules;
};
