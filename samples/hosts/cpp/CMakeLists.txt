cmake_minimum_required(VERSION 3.20)
project(SampleHost LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 20)
set(LINK static CACHE STRING "Which of Framewright's libraries to link: static or shared")

find_package(Vulkan REQUIRED)
find_package(Framewright 0.1 REQUIRED)
find_program(GLSLANG glslangValidator REQUIRED)

foreach(stage vert frag)
  add_custom_command(OUTPUT scene_${stage}.h DEPENDS scene.${stage}
    COMMAND "${GLSLANG}" --quiet -V --vn scene_${stage} -o scene_${stage}.h "${PROJECT_SOURCE_DIR}/scene.${stage}")
endforeach()

add_executable(host main.cpp engine.cpp scene_vert.h scene_frag.h)
target_include_directories(host PRIVATE "${PROJECT_BINARY_DIR}")
target_link_libraries(host PRIVATE Framewright::${LINK} Vulkan::Vulkan)
