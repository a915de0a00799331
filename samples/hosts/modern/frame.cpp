// Each pass says what it uses, and how to record it. Barriers, layouts, load and store operations, resolves, memory,
// semaphores and queue ownership all follow from that. A pass runs for each eye, unless its scope says otherwise.

#include "frame.h"

namespace {

constexpr VkImageUsageFlags HEADSET_USAGE =
    VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
constexpr VkFormat HEADSET_FORMAT = VK_FORMAT_R8G8B8A8_SRGB;
constexpr uint64_t PICTURE_BYTES = sizeof(Pixel) * WIDTH * HEIGHT * EYES;
constexpr uint32_t OCCLUSION_MIPS = 7, OCCLUSION_SIDE = 1 << OCCLUSION_MIPS;

constexpr uint32_t groups(uint32_t items, uint32_t each) { return (items + each - 1) / each; }

}  // namespace

Outputs create_outputs(Gpu& gpu, const FwResources* resources) {
    Outputs outputs{.headset = gpu.memory->image(HEADSET_FORMAT, {WIDTH, HEIGHT}, EYES, HEADSET_USAGE)};
    check(fw_readback_create(resources, "picture", PICTURE_BYTES, &outputs.picture));
    check(fw_readback_create(resources, "batches", sizeof(Batch) * BATCHES, &outputs.batches));
    return outputs;
}

void Frame::declare(Graph& graph) const {
    for (size_t eye = 0; eye < EYES; eye++) graph.render_size(eye, WIDTH * resolution, HEIGHT * resolution);

    const FwResource transforms =
        graph.resource({.name = "transforms", .bytes = sizeof(Mat4) * PROPS, .frame_wide = true});
    const FwResource instances = graph.resource(
        {.name = "instances", .bytes = sizeof(VkAccelerationStructureInstanceKHR) * PROPS, .frame_wide = true});
    animate(graph, transforms, instances);
    const Structures structures = build_structures(graph, instances);

    const FwResource batches = cull(graph, transforms, build_depth_pyramid(graph, transforms));
    upscale(graph, draw_scene(graph, transforms, batches, structures));
    graph.run_features_up_to(FW_PHASE_AFTER_TRANSPARENT);
    tonemap(graph);
    graph.run_features_up_to(FW_PHASE_AFTER_TONEMAP);
    report(graph, present(graph), batches);
}

void Frame::animate(Graph& graph, FwResource transforms, FwResource instances) const {
    graph.pass({.name = "animate", .kind = FW_PASS_KIND_COMPUTE, .scope = FW_SCOPE_BEFORE},
               {written(transforms).overwrite(), written(instances).overwrite()}, [=, this](const Pass& pass) {
        pipelines.bind(pass, pipelines.animate,
                       {.props = world.props,
                        .transforms = pass.address(transforms),
                        .instances = pass.address(instances),
                        .bottom = world.bottom_address,
                        .time = time,
                        .count = PROPS});
        vkCmdDispatch(pass.commands, BATCHES, 1, 1);
    });
}

// The cube's structure is ours, and is built once. The scene's is transient, and is built on the compute queue while
// the graphics queue culls.
Frame::Structures Frame::build_structures(Graph& graph, FwResource instances) const {
    const FwResource bottom =
        graph.import({.name = "cube",
                      .bytes = world.bottom_sizes.accelerationStructureSize,
                      .frame_wide = true,
                      .structure = FW_STRUCTURE_BOTTOM},
                     {.buffer = world.bottom_buffer, .usage = BOTTOM_USAGE, .structure = world.bottom});
    if (index == 0) {
        const FwResource scratch =
            graph.resource({.name = "cube scratch", .bytes = world.bottom_sizes.buildScratchSize, .frame_wide = true});
        graph.pass({.name = "build cube", .kind = FW_PASS_KIND_COMPUTE, .scope = FW_SCOPE_BEFORE},
                   {Use(bottom, FW_USAGE_BUILD).overwrite(), Use(scratch, FW_USAGE_BUILD_SCRATCH)},
                   [=, this](const Pass& pass) {
            gpu.build(pass.commands, cube_geometry(world.cube), world.bottom, pass.address(scratch));
        });
    }

    const FwResource top = graph.resource({.name = "scene",
                                           .bytes = world.top_sizes.accelerationStructureSize,
                                           .frame_wide = true,
                                           .structure = FW_STRUCTURE_TOP});
    const FwResource scratch =
        graph.resource({.name = "scene scratch", .bytes = world.top_sizes.buildScratchSize, .frame_wide = true});
    graph.pass(
        {.name = "build scene", .kind = FW_PASS_KIND_COMPUTE, .scope = FW_SCOPE_BEFORE, .queue = FW_QUEUE_COMPUTE},
        {Use(top, FW_USAGE_BUILD).overwrite(), Use(scratch, FW_USAGE_BUILD_SCRATCH),
         Use(instances, FW_USAGE_BUILD_INPUT), Use(bottom, FW_USAGE_BUILD_INPUT)},
        [=, this](const Pass& pass) {
        gpu.build(pass.commands, scene_geometry(pass.address(instances)), pass[top].structure, pass.address(scratch));
    });
    return {bottom, top};
}

// Draws the few large props small, and keeps the farthest depth of each square in ever coarser mips.
FwResource Frame::build_depth_pyramid(Graph& graph, FwResource transforms) const {
    const FwResource depth = graph.resource(
        {.name = "occluders", .format = DEPTH_FORMAT, .width = OCCLUSION_SIDE, .height = OCCLUSION_SIDE});
    graph.pass({.name = "occluders"},
               {Use(depth, FW_USAGE_DEPTH_WRITE), read(transforms).by(VK_SHADER_STAGE_MESH_BIT_EXT)},
               [=, this](const Pass& pass) {
        pipelines.bind(
            pass, pipelines.occluders,
            {.view_proj = view_proj(pass.camera), .cube = world.cube, .transforms = pass.address(transforms)});
        gpu.vkCmdDrawMeshTasksEXT(pass.commands, OCCLUDERS, 1, 1);
    });

    const FwResource pyramid = graph.resource({.name = "pyramid",
                                               .format = VK_FORMAT_R32_SFLOAT,
                                               .width = OCCLUSION_SIDE / 2,
                                               .height = OCCLUSION_SIDE / 2,
                                               .mips = OCCLUSION_MIPS});
    for (uint8_t mip = 0; mip < OCCLUSION_MIPS; mip++) {
        const Use finer = mip == 0 ? sampled(depth) : sampled(pyramid).level(mip - 1);
        graph.pass({.name = "reduce", .kind = FW_PASS_KIND_COMPUTE}, {finer, written(pyramid).level(mip).overwrite()},
                   [=, this](const Pass& pass) {
            const uint32_t side = groups(OCCLUSION_SIDE / 2 >> mip, 8);
            pipelines.bind(pass, pipelines.reduce);
            vkCmdDispatch(pass.commands, side, side, 1);
        });
    }
    return pyramid;
}

FwResource Frame::cull(Graph& graph, FwResource transforms, FwResource pyramid) const {
    const FwResource batches = graph.resource({.name = "batches", .bytes = sizeof(Batch) * BATCHES});
    graph.pass({.name = "cull", .kind = FW_PASS_KIND_COMPUTE}, {sampled(pyramid), read(transforms), written(batches)},
               [=, this](const Pass& pass) {
        pipelines.bind(pass, pipelines.cull,
                       {.view_proj = view_proj(pass.camera),
                        .transforms = pass.address(transforms),
                        .batches = pass.address(batches),
                        .count = PROPS});
        vkCmdDispatch(pass.commands, BATCHES, 1, 1);
    });
    return batches;
}

// Nothing reads the samples once they are resolved, so they are never stored, and the eyes share their memory.
// The images are dynamic: a new resolution changes their viewport, and neither the plan nor their memory.
Frame::Picture Frame::draw_scene(Graph& graph, FwResource transforms, FwResource batches, Structures structures) const {
    const Picture samples{
        graph.resource({.name = "colour samples",
                        .format = COLOR_FORMAT,
                        .clear = {0.1f, 0.2f, 0.42f, 1},
                        .samples = SAMPLES,
                        .dynamic = true}),
        graph.resource({.name = "depth samples", .format = DEPTH_FORMAT, .samples = SAMPLES, .dynamic = true}),
    };
    const Picture scene{graph.resource({.name = "colour", .format = COLOR_FORMAT, .dynamic = true}),
                        graph.resource({.name = "depth", .format = DEPTH_FORMAT, .dynamic = true})};
    graph.pass(
        {.name = "scene"},
        {Use(samples.color, FW_USAGE_COLOR), Use(scene.color, FW_USAGE_RESOLVE),
         Use(samples.depth, FW_USAGE_DEPTH_WRITE), Use(scene.depth, FW_USAGE_RESOLVE), Use(batches, FW_USAGE_INDIRECT),
         read(batches).by(VK_SHADER_STAGE_MESH_BIT_EXT), read(transforms).by(VK_SHADER_STAGE_MESH_BIT_EXT),
         Use(structures.top, FW_USAGE_TRACED), Use(structures.bottom, FW_USAGE_TRACED)},
        [=, this](const Pass& pass) {
        pipelines.bind(pass, pipelines.scene,
                       {.view_proj = view_proj(pass.camera),
                        .cube = world.cube,
                        .props = world.props,
                        .transforms = pass.address(transforms),
                        .batches = pass.address(batches)});
        gpu.vkCmdDrawMeshTasksIndirectEXT(pass.commands, pass[batches].buffer, pass[batches].offset, BATCHES,
                                          sizeof(Batch));
    });
    return scene;
}

// Fills the channels that features work on, at full size.
void Frame::upscale(Graph& graph, Picture scene) const {
    graph.pass({.name = "upscale"},
               {Use(graph.channel(FW_CHANNEL_SHADED), FW_USAGE_COLOR).overwrite(),
                Use(graph.channel(FW_CHANNEL_DEPTH), FW_USAGE_DEPTH_WRITE).overwrite(), sampled(scene.color),
                sampled(scene.depth)},
               [=, this](const Pass& pass) {
        const uint32_t* drawn = pass[scene.color].area;
        pipelines.bind(pass, pipelines.upscale, {.area = {drawn[0], drawn[1]}});
        vkCmdDraw(pass.commands, 3, 1, 0, 0);
    });
}

void Frame::tonemap(Graph& graph) const {
    graph.pass(
        {.name = "tonemap"},
        {Use(graph.channel(FW_CHANNEL_DISPLAY), FW_USAGE_COLOR).overwrite(), sampled(graph.channel(FW_CHANNEL_SHADED))},
        [this](const Pass& pass) {
        pipelines.bind(pass, pipelines.tonemap);
        vkCmdDraw(pass.commands, 3, 1, 0, 0);
    });
}

// Each eye fills its own layer. The image leaves the frame in the layout that OpenXR asks for.
FwResource Frame::present(Graph& graph) const {
    const FwResource headset = graph.import({.name = "headset",
                                             .format = HEADSET_FORMAT,
                                             .layers = EYES,
                                             .exit = {.layout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL},
                                             .camera_layers = true},
                                            {.image = outputs.headset, .identity = 1, .usage = HEADSET_USAGE});
    graph.pass({.name = "present", .kind = FW_PASS_KIND_TRANSFER},
               {Use(graph.channel(FW_CHANNEL_DISPLAY), FW_USAGE_TRANSFER_READ),
                Use(headset, FW_USAGE_TRANSFER_WRITE).overwrite()},
               [](const Pass& pass) { check(fw_pass_blit(pass.context, 0, 1, VK_FILTER_NEAREST)); });
    return headset;
}

// Copies both eyes' pictures, and the left one's draws, to the CPU.
void Frame::report(Graph& graph, FwResource headset, FwResource batches) const {
    auto copy = [&](FwNativePass desc, FwResource from, uint64_t bytes, FwReadback readback) {
        const FwResource to =
            graph.import({.name = desc.name, .bytes = bytes, .frame_wide = true}, {.readback = readback});
        desc.kind = FW_PASS_KIND_TRANSFER;
        graph.pass(desc, {Use(from, FW_USAGE_TRANSFER_READ), Use(to, FW_USAGE_TRANSFER_WRITE).overwrite()},
                   [](const Pass& pass) { check(fw_pass_copy(pass.context, 0, 1)); });
    };
    copy({.name = "left eye's draws", .skipped_cameras = 0b10}, batches, sizeof(Batch) * BATCHES, outputs.batches);
    copy({.name = "picture", .scope = FW_SCOPE_AFTER}, headset, PICTURE_BYTES, outputs.picture);
}
