// One frame, from the first dispatch to the headset's image.
#pragma once

#include "pipelines.h"
#include "world.h"

using Pixel = std::array<char, 4>;

// Where frames end up.
struct Outputs {
    // A layer for each eye. It stands in for an XR swapchain's image.
    VkImage headset;
    FwReadback picture, batches;
};

Outputs create_outputs(Gpu& gpu, const FwResources* resources);

// It must live until it is recorded. Record callbacks run on other threads after `declare`, so they capture by value.
struct Frame {
    const Gpu& gpu;
    const World& world;
    const Pipelines& pipelines;
    const Outputs& outputs;
    uint64_t index;
    float time;
    // The share of each side that the scene is drawn at.
    float resolution;

    void declare(Graph& graph) const;

private:
    struct Structures {
        FwResource bottom, top;
    };
    struct Picture {
        FwResource color, depth;
    };

    void animate(Graph& graph, FwResource transforms, FwResource instances) const;
    Structures build_structures(Graph& graph, FwResource instances) const;
    FwResource build_depth_pyramid(Graph& graph, FwResource transforms) const;
    FwResource cull(Graph& graph, FwResource transforms, FwResource pyramid) const;
    Picture draw_scene(Graph& graph, FwResource transforms, FwResource batches, Structures structures) const;
    void upscale(Graph& graph, Picture scene) const;
    void tonemap(Graph& graph) const;
    FwResource present(Graph& graph) const;
    void report(Graph& graph, FwResource headset, FwResource batches) const;
};
