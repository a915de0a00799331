// A tiny forward renderer on plain Vulkan. It knows nothing of Framewright.
#pragma once

#include <vulkan/vulkan.h>

#include <array>
#include <vector>

using Vec3 = std::array<float, 3>;
using Mat4 = std::array<float, 16>;

constexpr uint32_t WIDTH = 480, HEIGHT = 320;

struct Vertex {
    Vec3 position, normal;
};

struct Cube {
    Vertex vertices[24];
    uint16_t indices[36];
};

struct Cuboid {
    const char* name;
    Vec3 centre, size, color;
};

constexpr Cuboid BOXES[] = {
    {"floor", {0, -0.1f, 0}, {6, 0.2f, 6}, {0.6f, 0.6f, 0.6f}},
    {"crate", {0, 0.6f, 0}, {1.2f, 1.2f, 1.2f}, {0.1f, 0.2f, 0.6f}},
    {"post", {1.2f, 0.7f, 1.4f}, {0.2f, 1.4f, 0.2f}, {0.25f, 0.25f, 0.25f}},
};

struct Target {
    VkImage image;
    VkFormat format;
    VkImageUsageFlags usage;
    VkImageSubresourceRange range;
    VkImageView view;
};

Mat4 view_matrix();
// Y is down, and depth runs from 0 at the near plane to 1 at the far one.
Mat4 projection_matrix();

class Engine {
public:
    // Creates an instance, and picks its first physical device.
    explicit Engine(uint32_t api_version);
    Engine(const Engine&) = delete;
    ~Engine();

    // Adds the engine's queue to `info`, creates the device, and then all that it draws with.
    void start(VkDeviceCreateInfo info);
    VkCommandBuffer begin();
    void draw_boxes();
    // Copies the picture to the CPU, where an engine with a window would present it.
    void submit_and_wait();
    void save_ppm(const char* path) const;

    VkInstance instance{};
    VkPhysicalDevice physical{};
    VkDevice device{};
    uint32_t queue_family{};
    // In ATTACHMENT_OPTIMAL from `begin` until `submit_and_wait`.
    Target color{}, normal{}, depth{};
    // Holds a Cube.
    VkBuffer cube{};

private:
    VkDeviceMemory allocate(VkMemoryRequirements needs, VkMemoryPropertyFlags flags);
    void* create_buffer(VkDeviceSize size, VkBufferUsageFlags usage, VkBuffer* buffer);
    Target create_target(VkFormat format, VkImageUsageFlags attachment, VkImageAspectFlags aspects);
    void create_pipeline();
    void transition(const Target& target, VkImageLayout from, VkImageLayout to);

    VkQueue queue{};
    VkCommandPool pool{};
    VkCommandBuffer commands{};
    VkPipelineLayout layout{};
    VkPipeline pipeline{};
    VkBuffer readback{};
    const char* pixels{};
    std::vector<VkDeviceMemory> memories;
};
