//! Records Framewright's compiled frames into Vulkan command buffers.
