//! Vulkan's synchronization2 vocabulary, with Vulkan's own numeric values.

use bitflags::bitflags;

bitflags! {
    /// `VkPipelineStageFlags2`. Bits that have no name here pass through.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Stages: u64 {
        /// Reading indirect arguments.
        const DRAW_INDIRECT = 1 << 1;
        /// Vertex shaders.
        const VERTEX_SHADER = 1 << 3;
        /// Tessellation control shaders.
        const TESSELLATION_CONTROL_SHADER = 1 << 4;
        /// Tessellation evaluation shaders.
        const TESSELLATION_EVALUATION_SHADER = 1 << 5;
        /// Geometry shaders.
        const GEOMETRY_SHADER = 1 << 6;
        /// Fragment shaders.
        const FRAGMENT_SHADER = 1 << 7;
        /// Depth and stencil tests before shading, and their load.
        const EARLY_FRAGMENT_TESTS = 1 << 8;
        /// Depth and stencil tests after shading, and their store.
        const LATE_FRAGMENT_TESTS = 1 << 9;
        /// Blending, with colour loads and stores.
        const COLOR_ATTACHMENT_OUTPUT = 1 << 10;
        /// Compute shaders.
        const COMPUTE_SHADER = 1 << 11;
        /// Copies, blits and clears.
        const ALL_TRANSFER = 1 << 12;
        /// The CPU.
        const HOST = 1 << 14;
        /// Everything on the queue.
        const ALL_COMMANDS = 1 << 16;
        /// Task shaders.
        const TASK_SHADER = 1 << 19;
        /// Mesh shaders.
        const MESH_SHADER = 1 << 20;
        /// The shaders of a ray tracing pipeline.
        const RAY_TRACING_SHADER = 1 << 21;
        /// Reading a shading-rate attachment.
        const FRAGMENT_SHADING_RATE_ATTACHMENT = 1 << 22;
        /// Building and copying acceleration structures.
        const ACCELERATION_STRUCTURE_BUILD = 1 << 25;
        /// Reading indices.
        const INDEX_INPUT = 1 << 36;
        /// Reading vertex attributes.
        const VERTEX_ATTRIBUTE_INPUT = 1 << 37;
        const _ = !0;
    }

    /// `VkAccessFlags2`. Bits that have no name here pass through.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Access: u64 {
        /// Indirect arguments.
        const INDIRECT_COMMAND_READ = 1 << 0;
        /// Indices.
        const INDEX_READ = 1 << 1;
        /// Vertex attributes.
        const VERTEX_ATTRIBUTE_READ = 1 << 2;
        /// Uniform buffers.
        const UNIFORM_READ = 1 << 3;
        /// Input attachments.
        const INPUT_ATTACHMENT_READ = 1 << 4;
        /// Any sampled or storage read.
        const SHADER_READ = 1 << 5;
        /// Any storage write.
        const SHADER_WRITE = 1 << 6;
        /// Loading or blending a colour attachment.
        const COLOR_ATTACHMENT_READ = 1 << 7;
        /// Writing a colour attachment.
        const COLOR_ATTACHMENT_WRITE = 1 << 8;
        /// Depth and stencil tests.
        const DEPTH_STENCIL_ATTACHMENT_READ = 1 << 9;
        /// Depth and stencil writes.
        const DEPTH_STENCIL_ATTACHMENT_WRITE = 1 << 10;
        /// The source of a copy.
        const TRANSFER_READ = 1 << 11;
        /// The destination of a copy or clear.
        const TRANSFER_WRITE = 1 << 12;
        /// The CPU reads.
        const HOST_READ = 1 << 13;
        /// The CPU writes.
        const HOST_WRITE = 1 << 14;
        /// Any read.
        const MEMORY_READ = 1 << 15;
        /// Any write.
        const MEMORY_WRITE = 1 << 16;
        /// Tracing through an acceleration structure or building from one, and reading a build's scratch.
        const ACCELERATION_STRUCTURE_READ = 1 << 21;
        /// Writing an acceleration structure or a build's scratch.
        const ACCELERATION_STRUCTURE_WRITE = 1 << 22;
        /// A shading-rate attachment.
        const FRAGMENT_SHADING_RATE_ATTACHMENT_READ = 1 << 23;
        /// Sampled images.
        const SHADER_SAMPLED_READ = 1 << 32;
        /// Reading storage images and buffers.
        const SHADER_STORAGE_READ = 1 << 33;
        /// Writing storage images and buffers.
        const SHADER_STORAGE_WRITE = 1 << 34;
        const _ = !0;
    }
}

impl Stages {
    /// The shaders of a graphics pass.
    pub(super) const DRAWING_SHADERS: Self = Self::VERTEX_SHADER
        .union(Self::TESSELLATION_CONTROL_SHADER)
        .union(Self::TESSELLATION_EVALUATION_SHADER)
        .union(Self::GEOMETRY_SHADER)
        .union(Self::FRAGMENT_SHADER)
        .union(Self::TASK_SHADER)
        .union(Self::MESH_SHADER);

    pub(super) const FRAGMENT_TESTS: Self = Self::EARLY_FRAGMENT_TESTS.union(Self::LATE_FRAGMENT_TESTS);

    /// Those that have a name here and that only the graphics queue has.
    pub(super) const DRAWING: Self = Self::DRAWING_SHADERS
        .union(Self::FRAGMENT_TESTS)
        .union(Self::INDEX_INPUT)
        .union(Self::VERTEX_ATTRIBUTE_INPUT)
        .union(Self::COLOR_ATTACHMENT_OUTPUT)
        .union(Self::FRAGMENT_SHADING_RATE_ATTACHMENT);

    /// Whether these include all of `others`.
    #[inline]
    pub(super) const fn cover(self, others: Self) -> bool {
        let outside = others.difference(self);
        outside.is_empty() || (self.contains(Self::ALL_COMMANDS) && !outside.contains(Self::HOST))
    }
}

impl Access {
    const READS: Self = Self::INDIRECT_COMMAND_READ
        .union(Self::INDEX_READ)
        .union(Self::VERTEX_ATTRIBUTE_READ)
        .union(Self::UNIFORM_READ)
        .union(Self::SHADER_READ)
        .union(Self::COLOR_ATTACHMENT_READ)
        .union(Self::DEPTH_STENCIL_ATTACHMENT_READ)
        .union(Self::TRANSFER_READ)
        .union(Self::HOST_READ)
        .union(Self::MEMORY_READ)
        .union(Self::SHADER_SAMPLED_READ)
        .union(Self::SHADER_STORAGE_READ)
        .union(Self::INPUT_ATTACHMENT_READ)
        .union(Self::ACCELERATION_STRUCTURE_READ)
        .union(Self::FRAGMENT_SHADING_RATE_ATTACHMENT_READ);

    /// The writes that have a name here.
    pub(super) const WRITES: Self = Self::SHADER_WRITE
        .union(Self::COLOR_ATTACHMENT_WRITE)
        .union(Self::DEPTH_STENCIL_ATTACHMENT_WRITE)
        .union(Self::TRANSFER_WRITE)
        .union(Self::HOST_WRITE)
        .union(Self::MEMORY_WRITE)
        .union(Self::SHADER_STORAGE_WRITE)
        .union(Self::ACCELERATION_STRUCTURE_WRITE);

    /// The part that writes. An extension's bits count as writes, which can only add a barrier.
    #[inline]
    pub const fn writes(self) -> Self {
        self.difference(Self::READS)
    }

    /// Whether this includes all of these reads.
    #[inline]
    pub(super) const fn covers_reads(self, reads: Self) -> bool {
        let outside = reads.difference(self);
        let by_shaders = Self::SHADER_SAMPLED_READ.union(Self::SHADER_STORAGE_READ);
        outside.is_empty()
            || self.contains(Self::MEMORY_READ)
            || (self.contains(Self::SHADER_READ) && by_shaders.contains(outside))
    }
}

/// `VkImageLayout`. Buffers always have [`Layout::UNDEFINED`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Layout(pub i32);

impl Layout {
    /// The contents are not kept.
    pub const UNDEFINED: Self = Self(0);
    /// Storage images.
    pub const GENERAL: Self = Self(1);
    /// Colour attachments.
    pub const COLOR_ATTACHMENT: Self = Self(2);
    /// Depth attachments that are written.
    pub const DEPTH_STENCIL_ATTACHMENT: Self = Self(3);
    /// Depth that is tested, sampled or both.
    pub const DEPTH_STENCIL_READ_ONLY: Self = Self(4);
    /// Sampled colour.
    pub const SHADER_READ_ONLY: Self = Self(5);
    /// The source of a copy.
    pub const TRANSFER_SRC: Self = Self(6);
    /// The destination of a copy or clear.
    pub const TRANSFER_DST: Self = Self(7);
    /// An attachment that a pass also reads as an input.
    pub const RENDERING_LOCAL_READ: Self = Self(1_000_232_000);
    /// A shading-rate attachment.
    pub const FRAGMENT_SHADING_RATE_ATTACHMENT: Self = Self(1_000_164_003);
    /// A swapchain image about to be shown.
    pub const PRESENT_SRC: Self = Self(1_000_001_002);
}

/// How a resource was last used, or will be used next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    /// The stages that use it.
    pub stages: Stages,
    /// What they do with it.
    pub access: Access,
    /// The layout of an image.
    pub layout: Layout,
}

impl State {
    /// An image whose contents are not kept, or a buffer, of whose other uses nothing is known.
    pub const UNDEFINED: Self = Self::resting(Layout::UNDEFINED);

    /// In this layout, with nothing known of its other uses. That is always safe, but a pass that uses such an import
    /// waits for all earlier work. A state that names its stages lets more overlap.
    pub const fn resting(layout: Layout) -> Self {
        Self { stages: Stages::empty(), access: Access::empty(), layout }
    }

    /// In this layout, with every write to it finished and visible. Anything may read it with no barrier.
    pub const fn readable(layout: Layout) -> Self {
        Self { stages: Stages::ALL_COMMANDS, access: Access::MEMORY_READ, layout }
    }

    /// Read and written by anything, in this layout.
    pub const fn anything(layout: Layout) -> Self {
        Self { stages: Stages::ALL_COMMANDS, access: Access::MEMORY_READ.union(Access::MEMORY_WRITE), layout }
    }

    /// Adds the stages and access of another state.
    #[inline]
    #[must_use]
    pub const fn with(self, other: Self) -> Self {
        Self { stages: self.stages.union(other.stages), access: self.access.union(other.access), ..self }
    }

    /// A state that names no stage has to stand for all of them.
    pub(super) const fn or_anything(self) -> Self {
        if self.stages.is_empty() { Self::anything(self.layout) } else { self }
    }

    /// Whether each access has a stage that can make it, as Vulkan asks of a barrier. A stage that has no name here
    /// may make any.
    pub(super) fn is_possible(&self) -> bool {
        use {Access as A, Stages as S};
        let on_the_queue = |stages: Stages| stages | S::ALL_COMMANDS;
        let shaders = on_the_queue(S::DRAWING_SHADERS | S::COMPUTE_SHADER | S::RAY_TRACING_SHADER);
        let by_shaders = A::UNIFORM_READ | A::SHADER_WRITE | A::SHADER_SAMPLED_READ;
        let makers = [
            (A::INDIRECT_COMMAND_READ, on_the_queue(S::DRAW_INDIRECT | S::ACCELERATION_STRUCTURE_BUILD)),
            (A::INDEX_READ, on_the_queue(S::INDEX_INPUT)),
            (A::VERTEX_ATTRIBUTE_READ, on_the_queue(S::VERTEX_ATTRIBUTE_INPUT)),
            (by_shaders | A::SHADER_STORAGE_READ | A::SHADER_STORAGE_WRITE, shaders),
            (A::SHADER_READ | A::ACCELERATION_STRUCTURE_READ, shaders | S::ACCELERATION_STRUCTURE_BUILD),
            (A::ACCELERATION_STRUCTURE_WRITE, on_the_queue(S::ACCELERATION_STRUCTURE_BUILD)),
            (A::INPUT_ATTACHMENT_READ, on_the_queue(S::FRAGMENT_SHADER)),
            (A::FRAGMENT_SHADING_RATE_ATTACHMENT_READ, on_the_queue(S::FRAGMENT_SHADING_RATE_ATTACHMENT)),
            (A::COLOR_ATTACHMENT_READ | A::COLOR_ATTACHMENT_WRITE, on_the_queue(S::COLOR_ATTACHMENT_OUTPUT)),
            (A::DEPTH_STENCIL_ATTACHMENT_READ | A::DEPTH_STENCIL_ATTACHMENT_WRITE, on_the_queue(S::FRAGMENT_TESTS)),
            (A::TRANSFER_READ | A::TRANSFER_WRITE, on_the_queue(S::ALL_TRANSFER | S::ACCELERATION_STRUCTURE_BUILD)),
            (A::HOST_READ | A::HOST_WRITE, S::HOST),
        ];
        let named = makers.iter().fold(S::empty(), |named, &(_, stages)| named | stages);
        !named.contains(self.stages)
            || makers.iter().all(|&(access, stages)| !self.access.intersects(access) || self.stages.intersects(stages))
    }
}
