//! Enums that authors spell as words.

/// A closed set of words, each standing for one value.
pub trait Keyword: Copy + 'static {
    /// What messages call a word of this set, such as "phase".
    const NOUN: &'static str;
    /// Every value, in the order that messages list them.
    const ALL: &'static [Self];

    /// The word that authors write.
    fn name(self) -> &'static str;

    /// The value that `word` spells.
    fn from_name(word: &str) -> Option<Self> {
        Self::from_bytes(word.as_bytes())
    }

    /// The same, for bytes that may not be UTF-8.
    fn from_bytes(word: &[u8]) -> Option<Self>;

    /// Like [`Keyword::from_name`], failing with a message that lists the choices and the nearest one.
    fn parse(word: &str) -> Result<Self, String> {
        Self::from_name(word)
            .ok_or_else(|| crate::unknown_name(Self::NOUN, word, Self::ALL.iter().map(|value| value.name())))
    }
}

/// Declares an enum with its [`Keyword`], `Display` and serde spellings.
macro_rules! keywords {
    (
        $(#[$meta:meta])*
        pub enum $name:ident: $noun:literal { $($(#[$variant_meta:meta])* $variant:ident = $word:literal,)+ }
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        $(#[$meta])*
        pub enum $name {
            $(#[allow(missing_docs)] $(#[$variant_meta])* #[serde(rename = $word)] $variant,)+
        }

        impl $crate::Keyword for $name {
            const NOUN: &'static str = $noun;
            const ALL: &'static [Self] = &[$(Self::$variant,)+];

            fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)+
                }
            }

            #[inline]
            fn from_bytes(word: &[u8]) -> Option<Self> {
                match word {
                    $(_ if word == $word.as_bytes() => Some(Self::$variant),)+
                    _ => None,
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.pad($crate::Keyword::name(*self))
            }
        }
    };
}
