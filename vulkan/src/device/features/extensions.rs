//! The device extensions behind some [`Features`], and the structures that turn them on.
//!
//! Vulkan 1.3 absorbed several of them. A device of that version has their features in its own structure, while one of
//! Vulkan 1.2 needs each extension's name and structure.

use std::{
    ffi::{CStr, c_void},
    ptr::null_mut,
};

use ash::{
    ext, khr,
    vk::{self, StructureType as Tag},
};

use super::{API_VERSION, Features};

pub(super) struct Extension {
    /// Its own name, and then those that it depends on.
    pub names: &'static [&'static CStr],
    /// The structure that turns its features on, if it has one.
    pub structure: Option<Tag>,
    /// The feature of each of that structure's first members. An empty one stays off.
    members: &'static [Features],
    /// The version of Vulkan that absorbed it.
    pub core: u32,
}

const NEVER: u32 = u32::MAX;

const fn extension(members: &'static [Features], names: &'static [&'static CStr], structure: Tag) -> Extension {
    Extension { names, structure: Some(structure), members, core: NEVER }
}

const fn absorbed(members: &'static [Features], names: &'static [&'static CStr], structure: Tag) -> Extension {
    Extension { core: API_VERSION, ..extension(members, names, structure) }
}

pub(super) const EXTENSIONS: [Extension; 18] = [
    Extension {
        names: &[khr::push_descriptor::NAME],
        structure: None,
        members: &[Features::PUSH_DESCRIPTOR],
        core: NEVER,
    },
    extension(
        &[Features::PIPELINE_EXECUTABLE_INFO],
        &[khr::pipeline_executable_properties::NAME],
        Tag::PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR,
    ),
    extension(
        &[Features::UNUSED_ATTACHMENTS],
        &[ext::dynamic_rendering_unused_attachments::NAME],
        Tag::PHYSICAL_DEVICE_DYNAMIC_RENDERING_UNUSED_ATTACHMENTS_FEATURES_EXT,
    ),
    absorbed(
        &[Features::DYNAMIC_RENDERING],
        &[khr::dynamic_rendering::NAME],
        Tag::PHYSICAL_DEVICE_DYNAMIC_RENDERING_FEATURES,
    ),
    absorbed(
        &[Features::SYNCHRONIZATION_2],
        &[khr::synchronization2::NAME],
        Tag::PHYSICAL_DEVICE_SYNCHRONIZATION_2_FEATURES,
    ),
    absorbed(&[Features::MAINTENANCE_4], &[khr::maintenance4::NAME], Tag::PHYSICAL_DEVICE_MAINTENANCE_4_FEATURES),
    absorbed(
        &[Features::EXTENDED_DYNAMIC_STATE],
        &[ext::extended_dynamic_state::NAME],
        Tag::PHYSICAL_DEVICE_EXTENDED_DYNAMIC_STATE_FEATURES_EXT,
    ),
    absorbed(
        &[Features::EXTENDED_DYNAMIC_STATE_2],
        &[ext::extended_dynamic_state2::NAME],
        Tag::PHYSICAL_DEVICE_EXTENDED_DYNAMIC_STATE_2_FEATURES_EXT,
    ),
    absorbed(
        &[Features::DEMOTE_TO_HELPER_INVOCATION],
        &[ext::shader_demote_to_helper_invocation::NAME],
        Tag::PHYSICAL_DEVICE_SHADER_DEMOTE_TO_HELPER_INVOCATION_FEATURES,
    ),
    absorbed(
        &[Features::ZERO_INITIALIZE_WORKGROUP_MEMORY],
        &[khr::zero_initialize_workgroup_memory::NAME],
        Tag::PHYSICAL_DEVICE_ZERO_INITIALIZE_WORKGROUP_MEMORY_FEATURES,
    ),
    Extension {
        core: vk::API_VERSION_1_1,
        ..extension(&[Features::MULTIVIEW], &[], Tag::PHYSICAL_DEVICE_MULTIVIEW_FEATURES)
    },
    extension(
        &[Features::TASK_SHADER, Features::MESH_SHADER, Features::MULTIVIEW_MESH_SHADER],
        &[ext::mesh_shader::NAME],
        Tag::PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT,
    ),
    extension(
        &[Features::ACCELERATION_STRUCTURE],
        &[STRUCTURES, DEFERRED],
        Tag::PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR,
    ),
    extension(
        &[Features::RAY_QUERY],
        &[khr::ray_query::NAME, STRUCTURES, DEFERRED],
        Tag::PHYSICAL_DEVICE_RAY_QUERY_FEATURES_KHR,
    ),
    extension(
        &[Features::RAY_TRACING_PIPELINE],
        &[khr::ray_tracing_pipeline::NAME, STRUCTURES, DEFERRED],
        Tag::PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR,
    ),
    extension(
        &[Features::LOCAL_READ],
        &[khr::dynamic_rendering_local_read::NAME],
        Tag::PHYSICAL_DEVICE_DYNAMIC_RENDERING_LOCAL_READ_FEATURES_KHR,
    ),
    extension(
        &[Features::empty(), Features::empty(), Features::SHADING_RATE_ATTACHMENT],
        &[khr::fragment_shading_rate::NAME],
        Tag::PHYSICAL_DEVICE_FRAGMENT_SHADING_RATE_FEATURES_KHR,
    ),
    extension(
        &[Features::IMAGE_INT64_ATOMICS],
        &[ext::shader_image_atomic_int64::NAME],
        Tag::PHYSICAL_DEVICE_SHADER_IMAGE_ATOMIC_INT64_FEATURES_EXT,
    ),
];

const STRUCTURES: &CStr = khr::acceleration_structure::NAME;
const DEFERRED: &CStr = khr::deferred_host_operations::NAME;

/// Stands for any of their structures. The largest has five members.
#[repr(C)]
pub(super) struct Structure {
    tag: Tag,
    next: *mut c_void,
    pub members: [vk::Bool32; 5],
}

/// The structures that turn on the features of extensions, to be chained to a `VkDeviceCreateInfo`.
#[repr(C)]
pub struct ExtensionFeatures {
    /// One for each extension. Those with no tag are left out of the chain.
    structures: [Structure; EXTENSIONS.len()],
}

impl ExtensionFeatures {
    /// Those that `features` need on a device of this version.
    pub fn new(features: Features, api_version: u32) -> Self {
        Self::of(|extension| extension.is_among(features) && !extension.is_in_core_structures(api_version), features)
    }

    /// Those to ask a physical device with.
    pub(super) fn to_ask(known: impl Fn(&Extension) -> bool) -> Self {
        Self::of(known, Features::empty())
    }

    fn of(wanted: impl Fn(&Extension) -> bool, on: Features) -> Self {
        let structure = |extension: &Extension| {
            let tag = extension.structure.filter(|_| wanted(extension)).unwrap_or_default();
            let is_on = |index: usize| extension.members.get(index).is_some_and(|&member| on.intersects(member));
            Structure { tag, next: null_mut(), members: std::array::from_fn(|index| is_on(index).into()) }
        };
        Self { structures: EXTENSIONS.each_ref().map(structure) }
    }

    /// Puts them at the front of the chain of `info`, which must not hold any of them already.
    pub fn add_to<'a>(&'a mut self, info: vk::DeviceCreateInfo<'a>) -> vk::DeviceCreateInfo<'a> {
        vk::DeviceCreateInfo { p_next: self.chain(info.p_next.cast_mut()), ..info }
    }

    /// Links them ahead of `rest`, and gives the first. It is valid for as long as this value stays where it is.
    pub fn chain(&mut self, rest: *mut c_void) -> *mut c_void {
        let used = self.structures.iter_mut().filter(|structure| structure.tag != Tag::default());
        used.fold(rest, |next, structure| {
            structure.next = next;
            std::ptr::from_mut(structure).cast()
        })
    }

    /// The features that are on.
    pub(super) fn read(&self) -> Features {
        let all = EXTENSIONS.iter().zip(&self.structures);
        all.map(|(extension, structure)| extension.read(|index| structure.members[index])).collect()
    }
}

impl Extension {
    pub fn features(&self) -> Features {
        self.members.iter().copied().collect()
    }

    pub fn is_among(&self, features: Features) -> bool {
        features.intersects(self.features())
    }

    /// The features that are on in its structure.
    pub fn read(&self, member: impl Fn(usize) -> vk::Bool32) -> Features {
        self.members.iter().enumerate().map(|(index, feature)| feature.when(member(index))).collect()
    }

    /// Whether [`Features::enable`] turns it on for a device of this version.
    fn is_in_core_structures(&self, api_version: u32) -> bool {
        self.core == API_VERSION && api_version >= API_VERSION
    }
}

impl Features {
    /// The extensions that they need on a device of Vulkan 1.3 or later.
    pub fn extensions(self) -> Vec<&'static CStr> {
        self.extensions_for(API_VERSION)
    }

    /// The extensions that they need on a device of this version. See also [`ExtensionFeatures`].
    pub fn extensions_for(self, api_version: u32) -> Vec<&'static CStr> {
        let needed = EXTENSIONS.iter().filter(|extension| extension.is_among(self) && api_version < extension.core);
        let mut names = Vec::new();
        for name in needed.flat_map(|extension| extension.names) {
            names.extend((!names.contains(name)).then_some(*name));
        }
        names
    }
}
