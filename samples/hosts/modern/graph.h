// A thin layer of C++ over the fw_graph_ calls: it fills in sizes, and lets a pass be recorded by a lambda.
#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <span>
#include <vector>

#include "check.h"

struct Use : FwUse {
    Use(FwResource resource, FwUsage usage) : FwUse{.size = sizeof(FwUse), .resource = resource, .usage = usage} {}

    // Promises to write all of it, so that it need not be loaded or cleared.
    Use overwrite() {
        contents = FW_CONTENTS_OVERWRITE;
        return *this;
    }
    Use level(uint8_t only) {
        mip = only;
        mips = 1;
        return *this;
    }
    Use by(VkShaderStageFlags stages) {
        shaders = stages;
        return *this;
    }
};

inline Use sampled(FwResource image) { return {image, FW_USAGE_SAMPLED}; }
inline Use read(FwResource storage) { return {storage, FW_USAGE_STORAGE_READ}; }
inline Use written(FwResource storage) { return {storage, FW_USAGE_STORAGE_WRITE}; }

// A pass while it is being recorded for one camera.
struct Pass {
    const FwPassContext* context;
    std::span<const Use> uses;
    VkCommandBuffer commands = context->commands;
    size_t camera = context->camera;

    const FwBound& operator[](FwResource resource) const { return *context->uses[position(resource)]; }

    VkDeviceAddress address(FwResource buffer) const {
        VkDeviceAddress found;
        check(fw_pass_address(context, position(buffer), &found));
        return found;
    }

private:
    size_t position(FwResource resource) const {
        const auto found = std::ranges::find(uses, resource, &Use::resource);
        if (found == uses.end()) throw std::logic_error("the pass does not declare this resource");
        return found - uses.begin();
    }
};

class Graph {
public:
    // Runs the features' hooks, calls `declare`, and compiles the frame.
    void begin(FwRenderer* renderer, FwFrame frame, std::function<void()> declare) {
        recorders.clear();
        declaring = std::move(declare);
        frame.size = sizeof frame;
        frame.user = this;
        frame.declare = [](void* user, FwGraph* graph) {
            Graph& self = *static_cast<Graph*>(user);
            self.graph = graph;
            return succeeds(self.declaring);
        };
        check(fw_begin_frame(renderer, &frame));
    }

    void render_size(size_t camera, uint32_t width, uint32_t height) {
        check(fw_graph_render_size(graph, camera, width, height));
    }

    void run_features_up_to(FwPhase phase) { check(fw_graph_phase(graph, phase)); }

    FwResource channel(FwChannel channel) {
        FwResource resource;
        check(fw_graph_channel(graph, channel, &resource));
        return resource;
    }

    // One that lasts for the frame, and shares memory with others. An image has each camera's size by default.
    FwResource resource(FwResourceDesc desc) {
        desc.size = sizeof desc;
        FwResource resource;
        check(fw_graph_resource(graph, &desc, &resource));
        return resource;
    }

    // One that outlives the frame.
    FwResource import(FwResourceDesc desc, FwBind bind) {
        desc.imported = true;
        bind.size = sizeof bind;
        bind.resource = resource(desc);
        check(fw_graph_bind(graph, &bind));
        return bind.resource;
    }

    // A graphics pass, unless `desc` says otherwise.
    void pass(FwNativePass desc, std::vector<Use> uses, std::function<void(const Pass&)> record) {
        Recorder& recorder = recorders.emplace_back(std::move(uses), std::move(record));
        desc.size = sizeof desc;
        desc.uses = recorder.uses.data();
        desc.use_count = recorder.uses.size();
        desc.user = &recorder;
        desc.record = [](void* user, const FwPassContext* context) {
            const Recorder& recorder = *static_cast<Recorder*>(user);
            return succeeds([&] { recorder.record({context, recorder.uses}); });
        };
        check(fw_graph_pass(graph, &desc));
    }

private:
    struct Recorder {
        std::vector<Use> uses;
        std::function<void(const Pass&)> record;
    };

    FwGraph* graph{};
    std::function<void()> declaring;
    // A deque, since the library holds their addresses.
    std::deque<Recorder> recorders;
};
