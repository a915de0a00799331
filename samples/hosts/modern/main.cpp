// A small GPU-driven renderer for two eyes, whose whole frame is in Framewright's graph. It writes no barrier, opens no
// render pass and allocates no render target. This file is its loop; frame.cpp is the frame.

#include <cmath>
#include <cstdio>
#include <fstream>
#include <string_view>

#include "frame.h"

namespace {

constexpr uint64_t FRAMES = 5;

constexpr const char* VOLUMES = R"(
volumes:
  - { shape: fog, position: [0, 0, -24], size: [90, 9, 40], color: [0.2, 0.3, 0.5], density: 0.15 }
  - { shape: light, position: [0, 1, -4.2], size: 6, color: [1, 0.45, 0.12], density: 1.5 })";

Owned<FwRenderer> start_renderer(const Gpu& gpu, const char* project, bool reference) {
    const FwRendererDesc desc{.size = sizeof desc, .device = gpu.lent.get(), .folder = project};
    FwRenderer* renderer;
    check(fw_renderer_create(&desc, &renderer));
    Owned<FwRenderer> owned{renderer, fw_renderer_destroy};

    const FwOptions options{.size = sizeof options, .reference = reference, .recording_threads = RECORDING_THREADS};
    check(fw_set_options(renderer, &options));
    const FwChannelDesc channels[] = {
        {.size = sizeof(FwChannelDesc), .channel = FW_CHANNEL_DEPTH, .format = DEPTH_FORMAT, .transient = true},
        {.size = sizeof(FwChannelDesc), .channel = FW_CHANNEL_SHADED, .format = COLOR_FORMAT, .transient = true},
        {.size = sizeof(FwChannelDesc), .channel = FW_CHANNEL_DISPLAY, .format = COLOR_FORMAT, .transient = true},
    };
    check(fw_set_channels(renderer, channels, std::size(channels), nullptr, 0));
    const FwCamera eyes[EYES] = {eye_camera(0), eye_camera(1)};
    check(fw_set_cameras(renderer, eyes, EYES));

    check(fw_feature_create(renderer, "volumes/Volumes", VOLUMES, nullptr));
    check(fw_feature_create(renderer, "bloom/Bloom", "{ strength: 0.3 }", nullptr));
    check(fw_feature_create(renderer, "post/Post", "{ distortion: 0.15, vignette: 0.4, grain: 0 }", nullptr));
    return owned;
}

template <typename T>
std::vector<T> read_back(const FwResources* resources, FwReadback readback) {
    std::vector<T> items;
    auto keep = [](void* items, const void* bytes, size_t count) {
        const T* first = static_cast<const T*>(bytes);
        static_cast<std::vector<T>*>(items)->assign(first, first + count / sizeof(T));
    };
    uint64_t frame;
    check(fw_readback_read(resources, readback, &frame, keep, &items));
    return items;
}

void save_side_by_side(const std::vector<Pixel>& eyes, const char* path) {
    std::ofstream file(path, std::ios::binary);
    file << "P6 " << EYES * WIDTH << ' ' << HEIGHT << " 255\n";
    for (uint32_t y = 0; y < HEIGHT; y++)
        for (uint32_t eye = 0; eye < EYES; eye++)
            for (uint32_t x = 0; x < WIDTH; x++) file.write(eyes.at((eye * HEIGHT + y) * WIDTH + x).data(), 3);
    if (!file.flush()) throw std::runtime_error(std::string("cannot write ") + path);
}

}  // namespace

int main(int count, char** arguments) try {
    const bool reference = count == 4 && arguments[1] == std::string_view("--reference");
    if (count != 3 + reference) throw std::runtime_error("expected: [--reference] SAMPLES_FOLDER PICTURE.ppm");

    Gpu gpu;
    const Owned<FwRenderer> renderer = start_renderer(gpu, arguments[count - 2], reference);
    const FwResources* resources;
    check(fw_renderer_resources(renderer.get(), &resources));
    const World world(gpu, resources);
    const Pipelines pipelines(gpu, world.textures);
    const Outputs outputs = create_outputs(gpu, resources);

    Graph graph;
    for (uint64_t index = 0; index < FRAMES; index++) {
        // An engine would follow the GPU times of fw_visit_timed_passes here.
        const float resolution = 0.8f + 0.2f * std::cos(1.3f * index);
        const Frame frame{gpu, world, pipelines, outputs, index, index / 60.0f, resolution};
        graph.begin(renderer.get(), {.index = index, .time = frame.time, .delta = 1 / 60.0},
                    [&] { frame.declare(graph); });
        gpu.record_and_submit(renderer.get());
    }
    gpu.finish(renderer.get());

    uint32_t drawn = 0;
    for (const Batch& batch : read_back<Batch>(resources, outputs.batches)) drawn += batch.draw.groupCountX;
    std::printf("The left eye drew %u of %u props, in a frame of %zu segments, %zu on the compute queue.\n", drawn,
                PROPS, gpu.segments.size(), gpu.async_segments());
    save_side_by_side(read_back<Pixel>(resources, outputs.picture), arguments[count - 1]);
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
