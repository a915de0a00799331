#include "world.h"

#include <algorithm>
#include <cmath>

namespace {

struct Vertex {
    Vec3 position;
    float u;
    Vec3 normal;
    float v;
};

struct Cube {
    Vertex vertices[24];
    uint32_t indices[36];
};

struct Prop {
    Vec3 centre;
    float hover;
    Vec3 size;
    uint32_t texture;
    Vec3 glow;
    float repeats;
};

// One unit across.
Cube unit_cube() {
    constexpr float CORNERS[4][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}};
    constexpr int TRIANGLES[6] = {0, 1, 2, 0, 2, 3};
    Cube cube{};
    for (int face = 0; face < 6; face++) {
        const int axis = face / 2;
        const float side = face % 2 ? -1.0f : 1.0f;
        for (int corner = 0; corner < 4; corner++) {
            Vertex& vertex = cube.vertices[face * 4 + corner] = {.u = CORNERS[corner][0], .v = CORNERS[corner][1]};
            vertex.normal[axis] = side;
            vertex.position[axis] = 0.5f * side;
            vertex.position[(axis + 1) % 3] = (vertex.u - 0.5f) * side;
            vertex.position[(axis + 2) % 3] = vertex.v - 0.5f;
        }
        for (int index = 0; index < 6; index++) cube.indices[face * 6 + index] = face * 4 + TRIANGLES[index];
    }
    return cube;
}

std::vector<Prop> place_props() {
    std::vector<Prop> props{
        {.centre = {0, -0.5f, -20}, .size = {80, 1, 80}, .texture = 0, .repeats = 40},
        {.centre = {-6.5f, 1.5f, -3}, .size = {9, 5, 0.5f}, .texture = 1, .repeats = 4},
        {.centre = {6.5f, 1.5f, -3}, .size = {9, 5, 0.5f}, .texture = 1, .repeats = 4},
    };
    for (uint32_t crate = 0; props.size() < PROPS; crate++) {
        const float x = (crate % 15 - 7.0f) * 2.2f, z = 3 - crate / 15 * 2.4f;
        props.push_back({.centre = {x, 0.8f, z},
                         .hover = 0.3f,
                         .size = {0.7f, 0.7f, 0.7f},
                         .texture = 2 + crate % 2,
                         .glow = crate % 58 == 52 ? Vec3{9, 3, 0.6f} : Vec3{},
                         .repeats = 1});
    }
    return props;
}

// A framed square in two RGB565 colours, as BC1 with all its mips. The library uploads it ahead of the first frame.
VkImageView create_texture(const FwResources* resources, uint16_t inside, uint16_t edge) {
    constexpr uint32_t MIPS = 6, SIDE = 1 << (MIPS - 1), EDGE = 2;
    // The codes of a block's four shades, from its second colour to its first. That holds if the first is the greater.
    constexpr uint64_t SHADES[] = {1, 3, 2, 0};
    std::vector<uint64_t> blocks;
    for (uint32_t mip = 0; mip < MIPS; mip++) {
        auto share_inside = [=](uint32_t texel) {
            return float(std::clamp((texel + 1) << mip, EDGE, SIDE - EDGE) -
                         std::clamp(texel << mip, EDGE, SIDE - EDGE)) /
                   (1 << mip);
        };
        for (uint32_t y = 0; y < SIDE >> mip; y += 4)
            for (uint32_t x = 0; x < SIDE >> mip; x += 4) {
                uint64_t& block = blocks.emplace_back(inside | uint64_t(edge) << 16);
                for (uint32_t texel = 0; texel < 16; texel++)
                    block |= SHADES[std::lround(3 * share_inside(x + texel % 4) * share_inside(y + texel / 4))]
                             << (32 + 2 * texel);
            }
    }

    const FwResourceDesc desc{.size = sizeof desc,
                              .name = "texture",
                              .format = VK_FORMAT_BC1_RGB_SRGB_BLOCK,
                              .width = SIDE,
                              .height = SIDE,
                              .mips = MIPS};
    FwImage image;
    VkImageView view;
    check(fw_image_create(resources, &desc, 0, &image));
    check(fw_image_upload(resources, image, blocks.data(), blocks.size() * sizeof blocks[0]));
    check(fw_image_view(resources, image, VK_IMAGE_VIEW_TYPE_2D, &view));
    return view;
}

}  // namespace

// It looks a little down, along -Z. Depth is reversed, and has no far plane.
FwCamera eye_camera(size_t eye) {
    constexpr float near = 0.1f, zoom = 1.7f, y = 3, z = 9;
    const float x = eye == 0 ? -0.15f : 0.15f, cos = std::cos(0.2f), sin = std::sin(0.2f);
    return {.size = sizeof(FwCamera),
            .name = eye == 0 ? "left" : "right",
            .width = WIDTH,
            .height = HEIGHT,
            .view = {1, 0, 0, 0, 0, cos, sin, 0, 0, -sin, cos, 0, -x, sin * z - cos * y, -sin * y - cos * z, 1},
            .proj = {zoom * HEIGHT / WIDTH, 0, 0, 0, 0, -zoom, 0, 0, 0, 0, 0, -1, 0, 0, near, 0}};
}

Mat4 view_proj(size_t eye) {
    const FwCamera camera = eye_camera(eye);
    Mat4 product{};
    for (int cell = 0; cell < 16; cell++)
        for (int k = 0; k < 4; k++) product[cell] += camera.proj[k * 4 + cell % 4] * camera.view[cell / 4 * 4 + k];
    return product;
}

Geometry cube_geometry(VkDeviceAddress cube) {
    const VkAccelerationStructureGeometryTrianglesDataKHR triangles{
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
        .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
        .vertexData = {cube},
        .vertexStride = sizeof(Vertex),
        .maxVertex = 23,
        .indexType = VK_INDEX_TYPE_UINT32,
        .indexData = {cube + offsetof(Cube, indices)}};
    return {VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
            {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
             .geometryType = VK_GEOMETRY_TYPE_TRIANGLES_KHR,
             .geometry = {.triangles = triangles}},
            12};
}

Geometry scene_geometry(VkDeviceAddress instances) {
    const VkAccelerationStructureGeometryInstancesDataKHR list{
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR, .data = {instances}};
    return {VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR,
            {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
             .geometryType = VK_GEOMETRY_TYPE_INSTANCES_KHR,
             .geometry = {.instances = list}},
            PROPS};
}

World::World(Gpu& gpu, const FwResources* resources) : gpu(gpu) {
    const Cube mesh[] = {unit_cube()};
    const std::vector<Prop> placed = place_props();
    cube = gpu.memory->upload(std::as_bytes(std::span(mesh)));
    props = gpu.memory->upload(std::as_bytes(std::span(placed)));
    // Paving, brick, and two kinds of crate.
    for (auto [inside, edge] : {std::pair{0xb596, 0x738e}, {0xbbab, 0x7a68}, {0xf5a7, 0x7a22}, {0x4d59, 0x1a2b}})
        textures.push_back(create_texture(resources, inside, edge));

    bottom_sizes = gpu.build_sizes(cube_geometry(cube));
    top_sizes = gpu.build_sizes(scene_geometry(0));
    bottom_buffer = gpu.memory->buffer(bottom_sizes.accelerationStructureSize, BOTTOM_USAGE);
    const VkAccelerationStructureCreateInfoKHR info{.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
                                                    .buffer = bottom_buffer,
                                                    .size = bottom_sizes.accelerationStructureSize,
                                                    .type = VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR};
    check(gpu.vkCreateAccelerationStructureKHR(gpu.device, &info, nullptr, &bottom));
    const VkAccelerationStructureDeviceAddressInfoKHR whose{
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR, .accelerationStructure = bottom};
    bottom_address = gpu.vkGetAccelerationStructureDeviceAddressKHR(gpu.device, &whose);
}

World::~World() { gpu.vkDestroyAccelerationStructureKHR(gpu.device, bottom, nullptr); }
