//! A value in a table, whichever language wrote it.

use framewright_schema::{Authored, RenderState, Stencil};

use crate::{
    assets::{MaterialId, ModelId, ShaderId},
    pass::View,
};

/// What a handle names. In Luau, its number is the light userdata's tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum HandleKind {
    Target = 1,
    Buffer,
    Texture,
    Feature,
    Schema,
    View,
}

impl HandleKind {
    pub const ALL: [Self; 6] = [Self::Target, Self::Buffer, Self::Texture, Self::Feature, Self::Schema, Self::View];

    /// What `typeof` says.
    pub fn type_name(self) -> &'static std::ffi::CStr {
        match self {
            Self::Target => c"Target",
            Self::Buffer => c"Buffer",
            Self::Texture => c"Texture",
            Self::Feature => c"FeatureHandle",
            Self::Schema => c"ShaderSchema",
            Self::View => c"View",
        }
    }
}

/// An opaque value that scripts can keep and compare, but not forge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Handle(pub HandleKind, pub u32);

/// What a Rust host gives where a script gives a name or a table.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Object {
    View(View),
    Shader(ShaderId),
    Material(MaterialId),
    Render(RenderState),
    Stencil(Stencil),
    Entities(Vec<u32>),
    HostView(u32),
    Model(ModelId),
}

/// A value that is read where it lies, and borrowed for `'a`.
pub(crate) trait Datum<'a>: Authored + Copy + 'a {
    const NIL: Self;

    fn is_nil(self) -> bool;
    fn flag(self) -> Option<bool>;
    fn number(self) -> Option<f64>;
    fn vector(self) -> Option<[f32; 3]>;
    fn text(self) -> Option<&'a str>;
    /// The bytes of text. Matching these needs no check that they are UTF-8.
    fn spelling(self) -> Option<&'a [u8]>;
    fn handle(self) -> Option<Handle>;
    fn object(self) -> Option<&'a Object>;
    /// The items, if it is a list.
    fn items(self) -> Option<impl ExactSizeIterator<Item = Self>>;
    /// The keys and values that are not items of a list, if it is a table of any kind.
    fn entries(self) -> Option<impl Iterator<Item = (Self, Self)>>;
    /// Whether it is a table, and [`Datum::entries`] is all that it has.
    fn is_map(self) -> bool;

    #[inline(always)]
    fn is_table(self) -> bool {
        self.entries().is_some()
    }

    /// The value of a named key.
    fn get(self, name: &str) -> Self {
        let found = self.entries().into_iter().flatten().find(|(key, _)| key.spelling() == Some(name.as_bytes()));
        found.map_or(Self::NIL, |(_, value)| value)
    }

    /// Whether it can be a property's value, and so names no texture.
    fn is_numeric(self) -> bool {
        let is_list = || self.items().is_some_and(|mut items| items.next().is_none_or(|it| it.handle().is_none()));
        self.number().is_some() || self.flag().is_some() || self.vector().is_some() || is_list()
    }

    /// Whether it goes to a texture slot, whatever its key.
    #[inline]
    fn is_texture(self) -> bool {
        matches!(self.handle(), Some(Handle(HandleKind::Texture | HandleKind::Target, _)))
    }
}
