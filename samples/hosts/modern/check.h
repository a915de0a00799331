// Errors are exceptions here, and must become results again before they reach the library.
#pragma once

#include <framewright.h>

#include <cstdio>
#include <memory>
#include <source_location>
#include <stdexcept>
#include <string>

template <typename T>
using Owned = std::unique_ptr<T, FwResult (*)(T*)>;

inline void check(FwResult result) {
    if (result != FW_OK) throw std::runtime_error(fw_last_error());
}

inline void check(VkResult result, std::source_location at = std::source_location::current()) {
    if (result < 0) throw std::runtime_error(at.function_name() + (": VkResult " + std::to_string(result)));
}

// Runs the body of a callback or a thread.
VkBool32 succeeds(const auto& body) noexcept try {
    body();
    return VK_TRUE;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return VK_FALSE;
}
