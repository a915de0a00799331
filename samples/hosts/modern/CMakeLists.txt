cmake_minimum_required(VERSION 3.20)
project(ModernHost LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 20)

find_package(Threads REQUIRED)
find_package(Vulkan REQUIRED)
find_package(Framewright 0.1 REQUIRED)
find_path(VMA vk_mem_alloc.h PATH_SUFFIXES vma REQUIRED)
find_program(GLSLANG glslangValidator REQUIRED)

add_executable(modern main.cpp frame.cpp gpu.cpp memory.cpp pipelines.cpp world.cpp)
target_include_directories(modern PRIVATE "${PROJECT_BINARY_DIR}")
target_include_directories(modern SYSTEM PRIVATE "${VMA}")
target_link_libraries(modern PRIVATE Framewright::shared Vulkan::Vulkan Threads::Threads)

foreach(shader animate.comp cull.comp reduce.comp occluders.mesh scene.mesh scene.frag screen.vert upscale.frag
    tonemap.frag)
  string(REPLACE . _ name ${shader})
  add_custom_command(OUTPUT ${name}.h DEPENDS shaders/${shader} shaders/common.glsl shaders/prop.glsl
    COMMAND "${GLSLANG}" --quiet --target-env vulkan1.2 --vn ${name} -o ${name}.h
      "${PROJECT_SOURCE_DIR}/shaders/${shader}")
  target_sources(modern PRIVATE ${name}.h)
endforeach()
