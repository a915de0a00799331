// Stands in for a surface shader that does not compile.
fn fragment(in: FragmentData) -> vec4f {
    return vec4f(1.0, 0.0, 1.0, 1.0);
}
