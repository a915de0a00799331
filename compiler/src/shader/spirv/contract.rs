//! Joins each product with the sum that it feeds, as one `fma`.
//!
//! A [pinned](super::pin) shader forbids the driver to do that, which would cost it a third more instructions on AMD's
//! newer GPUs. An `fma` that is written out gives the same bits in any context.

use rspirv::{
    dr::{Instruction, Operand},
    spirv::{GlslStd450Op as Math, Op, Word},
};
use rustc_hash::FxHashMap;

use super::edit::{Editor, id, refs};

/// How many times each value is an operand.
type Uses = FxHashMap<Word, u32>;

pub fn apply(editor: &mut Editor) {
    let (float, mut uses) = (editor.float(), Uses::default());
    let operands = editor.module.functions.iter().flat_map(|it| it.all_inst_iter()).flat_map(|it| &it.operands);
    operands.filter_map(Operand::id_ref_any).for_each(|value| *uses.entry(value).or_default() += 1);
    editor.rewrite(|editor, instruction| {
        let ty = instruction.result_type.filter(|&ty| editor.components(ty).0 == float)?;
        let result = contracted(editor, &uses, instruction, ty)?;
        *instruction = Instruction::new(Op::CopyObject, Some(ty), instruction.result_id, refs(&[result]));
        Some(())
    });
}

fn contracted(editor: &mut Editor, uses: &Uses, instruction: &Instruction, ty: Word) -> Option<Word> {
    let (op, operand) = (instruction.class.opcode, |index| id(instruction, index));
    let (mut sum, products) = match op {
        Op::FAdd | Op::FSub => {
            let (left, right) = (operand(0)?, operand(1)?);
            let signed = |editor: &mut Editor, value| {
                if op == Op::FSub { editor.emit(Op::FNegate, ty, &[value]) } else { value }
            };
            match factors(editor, uses, right) {
                Some((a, b)) => (Some(left), vec![(signed(editor, a), b)]),
                None => factors(editor, uses, left).map(|product| (Some(signed(editor, right)), vec![product]))?,
            }
        }
        Op::Dot => (None, editor.split(operand(0)?).into_iter().zip(editor.split(operand(1)?)).collect()),
        Op::MatrixTimesVector => {
            let (matrix, weights) = (Operand::IdRef(operand(0)?), editor.split(operand(1)?));
            let column =
                |index| editor.emit_with(Op::CompositeExtract, ty, vec![matrix.clone(), Operand::LiteralBit32(index)]);
            (None, (0..weights.len() as u32).map(column).zip(weights).collect())
        }
        Op::ExtInst if instruction.operands[1] == Operand::LiteralExtInstInteger(Math::FMix as u32) => {
            let (one, share) = (editor.constant(ty, 1_f32.to_bits()), operand(4)?);
            (None, vec![(operand(2)?, editor.emit(Op::FSub, ty, &[one, share])), (operand(3)?, share)])
        }
        _ => return None,
    };
    for (a, b) in products {
        let b = if editor.type_of(b)? == ty { b } else { editor.join(&vec![b; editor.components(ty).1 as usize])? };
        sum = Some(match sum {
            Some(sum) => editor.math(Math::Fma, ty, &[a, b, sum]),
            None => editor.emit(Op::FMul, ty, &[a, b]),
        });
    }
    sum
}

/// What a value is the product of. The second may be a scalar where the first is a vector.
fn factors(editor: &Editor, uses: &Uses, value: Word) -> Option<(Word, Word)> {
    // A product must be rounded the same in all its uses, or `t - floor(t)` could be negative.
    uses.get(&value).filter(|&&count| count == 1)?;
    let product = editor.made_by(Op::FMul, value).or(editor.made_by(Op::VectorTimesScalar, value))?;
    id(product, 0).zip(id(product, 1))
}
