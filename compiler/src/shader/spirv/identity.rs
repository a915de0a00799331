//! Drops each fragment whose colours are meant to leave their targets as they are.
//!
//! Blending in a zero does not keep every value: it turns −0 into 0 and may turn infinity into NaN, flush a denormal or
//! round an sRGB texel. A pass that is idle, or a pixel outside a scissor, keeps them all. With these fragments dropped,
//! drawing them and skipping them give the same bits.

use framewright_schema::{Blend, Format};
use rspirv::spirv::{Op, Word};

use super::{
    edit::{Editor, statement},
    own_pixel,
};

/// How to tell that a colour would leave one target as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Identity {
    /// How the target is blended.
    pub blend: Blend,
    /// The target's format. Components that it lacks do not count.
    pub format: Format,
    /// The binding of a 2D texture that holds what the target held before the pass, where the shader needs that.
    pub binding: u32,
}

/// `outputs` go by location. Nothing changes if the shader lacks a component that the test needs.
pub fn drop_fragments(editor: &mut Editor, outputs: &[Identity]) -> Option<()> {
    let mut tests = Vec::new();
    for (output, location) in outputs.iter().zip(0..) {
        let color = editor.load(editor.output(location)?)?;
        let stored = 0..output.format.components();
        let (components, value): (Vec<u32>, f32) = match output.blend {
            Blend::Alpha => (vec![3], 0.0),
            Blend::Premultiplied => (stored.filter(|&index| index != 3).chain([3]).collect(), 0.0),
            Blend::Additive => (stored.collect(), 0.0),
            Blend::Multiply => (stored.collect(), 1.0),
            Blend::Replace => {
                let texel = own_pixel::texel(editor, output.binding)?;
                for index in stored {
                    let pair = [editor.component(color, index)?, editor.component(texel, index)?];
                    tests.push((Op::IEqual, pair.map(|scalar| editor.as_unsigned(scalar))));
                }
                continue;
            }
        };
        for index in components {
            let component = editor.component(color, index)?;
            tests.push((Op::FOrdEqual, [component, editor.constant(editor.type_of(component)?, value.to_bits())]));
        }
    }
    let boolean = editor.boolean();
    let tests: Vec<Word> = tests.into_iter().map(|(op, pair)| editor.emit(op, boolean, &pair)).collect();
    let is_identity = tests.into_iter().reduce(|all, test| editor.emit(Op::LogicalAnd, boolean, &[all, test]))?;
    let call = editor.function(is_identity, vec![statement(Op::Kill, Vec::new())], Vec::new());
    editor.finish_with([call])
}
