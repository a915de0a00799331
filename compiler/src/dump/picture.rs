//! What a pass left in an image.

use super::words::records;

records! {
    /// A small picture of an image, as it was just after a pass wrote to it.
    pub struct Picture {
        /// The pass's `id`.
        pub pass: u32,
        /// The image's name, with its mip and layer if they are not the first.
        pub name: String,
        /// A PNG file, in Base64.
        pub png: String,
    }
}
