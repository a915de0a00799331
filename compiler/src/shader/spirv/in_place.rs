//! Makes a shader that reads its own target give the finished value of every pixel.
//!
//! A pass that may leave a pixel as it is has to draw into the image that it reads, and so has to read a copy. But it
//! has the old pixel to hand. If it blends by itself, and writes that old pixel wherever it would discard, it can fill
//! a new version of the image instead.

use framewright_schema::Blend;
use rspirv::{
    dr::Instruction,
    spirv::{Op, StorageClass, Word},
};

use super::{
    edit::{Editor, refs, statement},
    identity::Identity,
    own_pixel, pin,
};

/// Blends in the shader, whose output has four floats. A device's own blending rounds in its own way, so a pass that
/// does this does it in every mode.
pub fn blend(editor: &mut Editor, target: &Identity) -> Option<()> {
    let (old, float) = (old_pixel(editor, target.binding)?, editor.float());
    editor.change_output(|editor, color| {
        let (new, old, one) = (editor.split(color), editor.split(old), editor.constant(float, 1_f32.to_bits()));
        let mut exactly = |op, a, b| {
            let result = editor.emit(op, float, &[a, b]);
            pin::keep_exact(editor.module, result);
            result
        };
        let alpha = *new.get(3)?;
        let rest = exactly(Op::FSub, one, alpha);
        let mut blended = |index: usize| match target.blend {
            Blend::Replace => new[index],
            Blend::Additive => exactly(Op::FAdd, new[index], old[index]),
            Blend::Multiply => exactly(Op::FMul, new[index], old[index]),
            Blend::Alpha | Blend::Premultiplied => {
                let is_weighted = target.blend == Blend::Alpha && index < 3;
                let over = if is_weighted { exactly(Op::FMul, new[index], alpha) } else { new[index] };
                let under = exactly(Op::FMul, old[index], rest);
                exactly(Op::FAdd, over, under)
            }
        };
        let components = [0, 1, 2, 3].map(&mut blended);
        editor.join(&components)
    })?;
    editor.finish_with([])
}

/// Turns each discard into a note that the old pixel is to be written. What is left of the shader may still run.
/// `rounding` is done to the output of the other fragments.
pub fn pass_through(editor: &mut Editor, binding: u32, rounding: Vec<Instruction>) -> Option<()> {
    let boolean = editor.boolean();
    let [no, yes] = [Op::ConstantFalse, Op::ConstantTrue].map(|op| editor.declare(op, Some(boolean), Vec::new()));
    let discarded = editor.variable(StorageClass::Private, boolean, Some(no));
    let mut functions = std::mem::take(&mut editor.module.functions);
    for function in &mut functions {
        let result = function.def.as_ref().and_then(|head| head.result_type);
        let result = result.filter(|&ty| editor.made_by(Op::TypeVoid, ty).is_none());
        for instructions in function.blocks.iter_mut().map(|block| &mut block.instructions) {
            let discards = [Op::Kill, Op::DemoteToHelperInvocation];
            let Some(at) = instructions.iter().position(|it| discards.contains(&it.class.opcode)) else { continue };
            let leave = match result {
                Some(ty) => statement(Op::ReturnValue, refs(&[editor.declare(Op::ConstantNull, Some(ty), Vec::new())])),
                None => statement(Op::Return, Vec::new()),
            };
            instructions.splice(at.., [statement(Op::Store, refs(&[discarded, yes])), leave]);
        }
    }
    editor.module.functions = functions;

    let (old, output) = (old_pixel(editor, binding)?, editor.output(0)?);
    let (ty, color) = (editor.pointee(output)?.1, editor.load(output)?);
    let old = match editor.components(ty).1 {
        // Stored whole, it shows a fused shader that it is only moved.
        4 => old,
        count => {
            let components = editor.split(old);
            editor.join(components.get(..count as usize)?)?
        }
    };
    // The old pixel is not rounded: its target held it already, and rounding it again could change a NaN.
    let drawn = editor.variable(StorageClass::Private, ty, None);
    editor.store(drawn, color);
    editor.store(output, old);
    editor.finish_with([])?;

    let (color, discarded) = (editor.load(drawn)?, editor.load(discarded)?);
    let is_drawn = editor.emit(Op::LogicalNot, boolean, &[discarded]);
    let then = [statement(Op::Store, refs(&[output, color]))].into_iter().chain(rounding).collect();
    let call = editor.function(is_drawn, then, Vec::new());
    editor.finish_with([call])
}

/// Loads it before all else. A driver then drops the shader's own load of it, even one that is behind a branch.
fn old_pixel(editor: &mut Editor, binding: u32) -> Option<Word> {
    let texel = own_pixel::texel(editor, binding)?;
    editor.start_with([])?;
    Some(texel)
}
