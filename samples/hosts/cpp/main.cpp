// An engine that keeps its device, its frame and its meshes, and gains decals and outlines. Everything that
// Framewright asks of it is in this file.

#include <framewright.h>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <stdexcept>

#include "engine.h"

namespace {

constexpr const char* DECALS = R"(
decals:
  - { shape: ring, color: [0.9, 0.05, 0.02], position: [0, 0, 0], size: 3 }
  - { shape: star, color: [0.1, 0.9, 0.2], position: [0, 0.6, 0.6], direction: [0, 0, -1], glow: 1 }
  - { shape: disc, position: [0, 0, 40] })";
constexpr const char* OUTLINE = "{ select: [crate], style: silhouette, width: 4, xray: 1 }";

using Device = std::unique_ptr<FwDevice, decltype(&fw_device_release)>;
using Renderer = std::unique_ptr<FwRenderer, decltype(&fw_renderer_destroy)>;

void check(FwResult result) {
    if (result != FW_OK) throw std::runtime_error(fw_last_error());
}

// Creates the engine's device with what Framewright needs, and lends it.
Device start_and_lend(Engine& engine, const FwRequirements& needs) {
    FwDeviceFeatures wanted;
    check(fw_supported_features(vkGetInstanceProcAddr, engine.instance, engine.physical, &wanted));
    FwExtensions extensions{.size = sizeof extensions};
    check(fw_device_extensions(wanted, needs.api_version, &extensions));
    VkPhysicalDeviceFeatures v10{};
    VkPhysicalDeviceVulkan13Features v13{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                         .pNext = extensions.chain};
    VkPhysicalDeviceVulkan12Features v12{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .pNext = &v13};
    check(fw_enable_features(wanted, &v10, &v12, &v13));
    VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .pNext = &v12,
                            .enabledExtensionCount = extensions.count,
                            .ppEnabledExtensionNames = extensions.names, .pEnabledFeatures = &v10};
    engine.start(info);

    FwDeviceDesc desc{.size = sizeof desc, .get_instance_proc_addr = vkGetInstanceProcAddr, .instance = engine.instance,
                      .api_version = needs.api_version, .physical_device = engine.physical, .device = engine.device,
                      .queue_family = engine.queue_family};
    check(fw_enabled_features(&info, &desc.enabled));
    FwDevice* device;
    check(fw_device_borrow(&desc, &device));
    return {device, fw_device_release};
}

Renderer load_features(const FwDevice* device, const char* folder) {
    auto log = [](void*, const FwDiagnostic* diagnostic) { std::fprintf(stderr, "%s\n", diagnostic->text); };
    FwRendererDesc desc{.size = sizeof desc, .device = device, .folder = folder, .on_diagnostic = log};
    FwRenderer* made;
    check(fw_renderer_create(&desc, &made));
    Renderer renderer{made, fw_renderer_destroy};
    check(fw_feature_create(made, "decals/Decals", DECALS, nullptr));
    check(fw_feature_create(made, "outline/Outline", OUTLINE, nullptr));
    return renderer;
}

void describe_frame(FwRenderer* renderer, const Engine& engine) {
    std::vector<FwChannelDesc> channels;
    std::vector<FwChannelImage> images;
    auto import = [&](FwChannel channel, const Target& target) {
        channels.push_back({.size = sizeof(FwChannelDesc), .channel = channel, .format = target.format,
                            .layout = VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL});
        images.push_back({.size = sizeof(FwChannelImage), .channel = channel, .image = target.image,
                          .usage = target.usage, .identity = 1});
    };
    import(FW_CHANNEL_SHADED, engine.color);
    import(FW_CHANNEL_NORMAL, engine.normal);
    import(FW_CHANNEL_DEPTH, engine.depth);
    const FwPhase stops[] = {FW_PHASE_AFTER_OPAQUE, FW_PHASE_AFTER_TRANSPARENT};
    check(fw_set_channels(renderer, channels.data(), channels.size(), stops, std::size(stops)));

    FwCamera camera{.size = sizeof camera, .name = "main", .width = WIDTH, .height = HEIGHT,
                    .images = images.data(), .image_count = images.size()};
    std::ranges::copy(view_matrix(), camera.view);
    std::ranges::copy(projection_matrix(), camera.proj);
    check(fw_set_cameras(renderer, &camera, 1));
}

void describe_objects(FwRenderer* renderer, const Engine& engine) {
    FwHostMesh cube{.size = sizeof cube,
                    .positions = {engine.cube, offsetof(Vertex, position), sizeof(Vertex), VK_FORMAT_R32G32B32_SFLOAT},
                    .normals = {engine.cube, offsetof(Vertex, normal), sizeof(Vertex), VK_FORMAT_R32G32B32_SFLOAT},
                    .index_buffer = engine.cube, .index_offset = offsetof(Cube, indices),
                    .index_type = VK_INDEX_TYPE_UINT16, .count = 36};
    FwMesh mesh = 0;
    check(fw_mesh_import(renderer, &cube, &mesh));

    std::vector<FwObject> objects;
    for (const auto& [name, at, size, color] : BOXES) {
        const uint32_t entity = objects.size() + 1;
        objects.push_back({.size = sizeof(FwObject), .mesh = mesh,
                           .transform = {size[0], 0, 0, 0, 0, size[1], 0, 0, 0, 0, size[2], 0, at[0], at[1], at[2], 1},
                           .entity = entity});
        check(fw_name_entity(renderer, name, entity));
    }
    check(fw_set_objects(renderer, objects.data(), objects.size()));
}

void draw_frame(FwRenderer* renderer, Engine& engine, uint64_t index) {
    FwFrame frame{.size = sizeof frame, .index = index, .time = index / 60.0, .delta = 1 / 60.0};
    check(fw_begin_frame(renderer, &frame));
    VkCommandBuffer commands = engine.begin();
    engine.draw_boxes();
    check(fw_record_phase(renderer, commands, 0, FW_PHASE_AFTER_OPAQUE));
    // An engine draws its sky and its transparent objects here.
    check(fw_record_phase(renderer, commands, 0, FW_PHASE_AFTER_TRANSPARENT));

    uint64_t number;
    check(fw_frame_number(renderer, &number));
    engine.submit_and_wait();
    check(fw_finish_frame(renderer, number));
}

}  // namespace

int main(int count, char** arguments) try {
    if (count != 3) throw std::runtime_error("expected: SAMPLES_FOLDER PICTURE.ppm");
    FwRequirements needs{.size = sizeof needs};
    check(fw_requirements(&needs));

    Engine engine(needs.api_version);
    Device device = start_and_lend(engine, needs);
    Renderer renderer = load_features(device.get(), arguments[1]);
    describe_frame(renderer.get(), engine);
    describe_objects(renderer.get(), engine);
    for (uint64_t index = 0; index < 3; index++) draw_frame(renderer.get(), engine, index);
    engine.save_ppm(arguments[2]);
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
