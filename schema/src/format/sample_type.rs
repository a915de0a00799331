//! What a format gives to a shader.

keywords! {
    /// What a shader gets when it reads a texel.
    #[derive(Default)]
    pub enum SampleType: "sample type" {
        #[default]
        Float = "float",
        Uint = "uint",
        Sint = "sint",
        Depth = "depth",
    }
}
