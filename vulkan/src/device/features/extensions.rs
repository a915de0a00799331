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
    pub feature: Features,
    pub name: &'static CStr,
    /// The structure whose first member turns the feature on, if it has one.
    pub structure: Option<Tag>,
    /// Whether it is part of Vulkan 1.3.
    pub absorbed: bool,
}

const fn absorbed(feature: Features, name: &'static CStr, structure: Tag) -> Extension {
    Extension { feature, name, structure: Some(structure), absorbed: true }
}

pub(super) const EXTENSIONS: [Extension; 9] = [
    Extension {
        feature: Features::PUSH_DESCRIPTOR,
        name: khr::push_descriptor::NAME,
        structure: None,
        absorbed: false,
    },
    Extension {
        feature: Features::PIPELINE_EXECUTABLE_INFO,
        name: khr::pipeline_executable_properties::NAME,
        structure: Some(Tag::PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR),
        absorbed: false,
    },
    absorbed(
        Features::DYNAMIC_RENDERING,
        khr::dynamic_rendering::NAME,
        Tag::PHYSICAL_DEVICE_DYNAMIC_RENDERING_FEATURES,
    ),
    absorbed(Features::SYNCHRONIZATION_2, khr::synchronization2::NAME, Tag::PHYSICAL_DEVICE_SYNCHRONIZATION_2_FEATURES),
    absorbed(Features::MAINTENANCE_4, khr::maintenance4::NAME, Tag::PHYSICAL_DEVICE_MAINTENANCE_4_FEATURES),
    absorbed(
        Features::EXTENDED_DYNAMIC_STATE,
        ext::extended_dynamic_state::NAME,
        Tag::PHYSICAL_DEVICE_EXTENDED_DYNAMIC_STATE_FEATURES_EXT,
    ),
    absorbed(
        Features::EXTENDED_DYNAMIC_STATE_2,
        ext::extended_dynamic_state2::NAME,
        Tag::PHYSICAL_DEVICE_EXTENDED_DYNAMIC_STATE_2_FEATURES_EXT,
    ),
    absorbed(
        Features::DEMOTE_TO_HELPER_INVOCATION,
        ext::shader_demote_to_helper_invocation::NAME,
        Tag::PHYSICAL_DEVICE_SHADER_DEMOTE_TO_HELPER_INVOCATION_FEATURES,
    ),
    absorbed(
        Features::ZERO_INITIALIZE_WORKGROUP_MEMORY,
        khr::zero_initialize_workgroup_memory::NAME,
        Tag::PHYSICAL_DEVICE_ZERO_INITIALIZE_WORKGROUP_MEMORY_FEATURES,
    ),
];

/// Stands for any of their structures. The largest has three members, and all but the first stay off.
#[repr(C)]
pub(super) struct Structure {
    tag: Tag,
    next: *mut c_void,
    pub members: [vk::Bool32; 3],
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
        Self::of(|extension| extension.is_needed(features, api_version), vk::TRUE)
    }

    pub(super) fn of(wanted: impl Fn(&Extension) -> bool, first: vk::Bool32) -> Self {
        let structure = |extension: &Extension| {
            let tag = extension.structure.filter(|_| wanted(extension)).unwrap_or_default();
            Structure { tag, next: null_mut(), members: [first, vk::FALSE, vk::FALSE] }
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
        let on = EXTENSIONS.iter().zip(&self.structures).filter(|(_, structure)| structure.members[0] != vk::FALSE);
        on.map(|(extension, _)| extension.feature).collect()
    }
}

impl Extension {
    fn is_needed(&self, features: Features, api_version: u32) -> bool {
        features.contains(self.feature) && !(self.absorbed && api_version >= API_VERSION)
    }
}

impl Features {
    /// The extensions that they need on a device of Vulkan 1.3 or later.
    pub fn extensions(self) -> Vec<&'static CStr> {
        self.extensions_for(API_VERSION)
    }

    /// The extensions that they need on a device of this version. See also [`ExtensionFeatures`].
    pub fn extensions_for(self, api_version: u32) -> Vec<&'static CStr> {
        let needed = EXTENSIONS.iter().filter(|extension| extension.is_needed(self, api_version));
        needed.map(|extension| extension.name).collect()
    }
}
