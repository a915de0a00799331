//! How much a project may ask for.

use std::time::Duration;

/// Input past any of these is refused. A host may set its own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The CPU time that one hook may take.
    pub hook_time: Duration,
    /// The memory of one Luau VM, in bytes.
    pub vm_bytes: usize,
    /// The passes that one feature may enqueue in a frame.
    pub passes: usize,
    /// The GPU memory of one feature's targets, buffers and textures, in bytes.
    pub feature_gpu_bytes: u64,
    /// How many targets and buffers one feature may hold, and as many materials and as many textures.
    pub feature_objects: usize,
    /// What one hook may print, in bytes.
    pub print_bytes: usize,
    /// The size of a Luau file, in bytes.
    pub script_bytes: usize,
    /// The longest side of a camera, target or texture, in pixels.
    pub image_side: u32,
    /// The size of a YAML file, in bytes.
    pub yaml_bytes: usize,
    /// How deeply a YAML file may nest.
    pub yaml_depth: usize,
    /// The size of a shader with its imports, in bytes.
    pub shader_bytes: usize,
    /// The most threads that a renderer starts: one to time hooks, and the rest to work in parallel. With 0, all work
    /// is done on the calling thread. `None` starts a worker for each processor, unless the caller is in a rayon pool,
    /// which is then used. It is read once, when the runtime is made.
    pub threads: Option<usize>,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            hook_time: Duration::from_secs(1),
            vm_bytes: 64 << 20,
            passes: 65_536,
            feature_gpu_bytes: 4 << 30,
            feature_objects: 16_384,
            print_bytes: 1 << 20,
            script_bytes: 1 << 20,
            image_side: 16_384,
            yaml_bytes: 16 << 20,
            yaml_depth: 64,
            shader_bytes: 1 << 20,
            threads: None,
        }
    }
}
