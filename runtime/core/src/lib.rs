//! A frame graph for Vulkan whose effects are written in Luau and WGSL.
