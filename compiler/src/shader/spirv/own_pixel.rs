//! Reads at the fragment's own pixel: a sample there becomes a load, and a load there needs no clamp.
//!
//! The first is a definition, and holds in every mode. A filter need not give a texel back exactly even at its centre.
//! The second is for speed, as asking a texture for its size takes some twenty instructions on AMD's GPUs.

use rspirv::{
    dr::{Instruction, Operand},
    spirv::{BuiltIn, Decoration, ImageOperands, Op, Word},
};

use super::{
    clamp,
    edit::{Editor, id, refs},
    places::{Access, Places},
};

/// `same_size` has a bit for each binding that has the target's size, and `unclamped` for those that need no clamp.
pub fn rewrite(editor: &mut Editor, same_size: u32, unclamped: u32) {
    let places = Places::new(editor, true);
    editor.rewrite(|editor, read| {
        let bit = 1 << places.binding(read)?;
        match places.access(editor, read)? {
            Access::AtPixel if unclamped & bit != 0 => read.operands[1] = Operand::IdRef(coordinates(editor)?),
            Access::AtUv if same_size & bit != 0 => {
                let operands = fetch_operands(editor, id(editor.made_by(Op::SampledImage, id(read, 0)?)?, 0)?)?;
                *read = Instruction::new(Op::ImageFetch, read.result_type, read.result_id, operands);
                if unclamped & bit == 0 {
                    clamp::clamp_load(editor, read);
                }
            }
            _ => {}
        }
        Some(())
    });
}

/// Loads the fragment's own texel of the 2D texture at `binding`.
pub fn texel(editor: &mut Editor, binding: u32) -> Option<Word> {
    let variable = editor.decorated(Decoration::Binding, binding).next()?;
    editor.expose(variable);
    let image = editor.load(variable)?;
    let ty = editor.vector(id(editor.definition(editor.type_of(image)?)?, 0)?, 4);
    let operands = fetch_operands(editor, image)?;
    Some(editor.emit_with(Op::ImageFetch, ty, operands))
}

fn fetch_operands(editor: &mut Editor, image: Word) -> Option<Vec<Operand>> {
    let (pixel, unsigned) = (coordinates(editor)?, editor.unsigned());
    let mip = editor.constant(unsigned, 0);
    Some([refs(&[image, pixel]), vec![ImageOperands::LOD.into(), Operand::IdRef(mip)]].concat())
}

/// The fragment's own pixel.
fn coordinates(editor: &mut Editor) -> Option<Word> {
    let (position, unsigned) = (editor.built_in(BuiltIn::FragCoord)?, editor.unsigned());
    let sides = [editor.component(position, 0)?, editor.component(position, 1)?];
    let (sides, pair) = (sides.map(|side| editor.emit(Op::ConvertFToU, unsigned, &[side])), editor.vector(unsigned, 2));
    Some(editor.emit(Op::CompositeConstruct, pair, &sides))
}
