//! What a material can be given that exists only within a frame: a target, a channel or a view.
//!
//! The material keeps just the name. What that stands for is looked up in each frame, once every hook has run.

use framewright_schema::{Channel, Diagnostic, Keyword, Location, unknown_name};

use super::bad_declaration;

/// Something that a script has declared, by that script's id and its handle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Owned {
    pub owner: u64,
    pub handle: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum LinkedImage {
    Channel(Channel),
    Shared(Box<str>),
    Target(Owned),
}

impl LinkedImage {
    /// A channel or `@shared.<name>`.
    pub fn named(name: &str) -> Result<Self, Diagnostic> {
        let shared = name.strip_prefix("@shared.").map(|name| Self::Shared(name.into()));
        shared.or(Channel::from_bytes(name.as_bytes()).map(Self::Channel)).ok_or_else(|| {
            let known = Channel::ALL.iter().map(|channel| channel.name()).chain(["@shared.<name>"]);
            bad_declaration(unknown_name("channel", &format!("{name:.128}"), known))
        })
    }
}

/// The keys of `{ target = …, mip = … }`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Part {
    pub mip: Option<u32>,
    pub layer: Option<u32>,
    pub previous: bool,
    pub reach: Option<u16>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Link {
    /// For a texture slot.
    Image(LinkedImage, Part),
    /// For a `mat4` property.
    View(Owned),
}

/// A link in a material, with the index of its slot or property.
#[derive(Clone, Debug)]
pub(crate) struct Linked {
    pub link: Link,
    pub index: usize,
    pub location: Option<Location>,
}

/// What a uniform holds in place of a view's matrix, which differs from camera to camera. No proof can rest on a NaN.
pub(crate) const UNKNOWN_MATRIX: [f32; 16] = [f32::NAN; 16];
