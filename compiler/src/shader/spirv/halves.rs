//! Rounds a shader's output to the values of 16-bit floats, for lavapipe, which is slow to convert to them.
//!
//! It rounds towards zero, as that driver's stores do. Most colours are zero, or positive and in the halves' normal
//! range. Those only lose their low bits, so the code for all other values is behind a branch.

use rspirv::{
    dr::Instruction,
    spirv::{GlslStd450Op as Math, Op, StorageClass, Word},
};

use super::edit::Editor;

/// The bits of a float that a half lacks.
const DROPPED: u32 = (1 << 13) - 1;
const SIGN: u32 = 1 << 31;
const LEAST_NORMAL: u32 = (1.0_f32 / 16384.0).to_bits();
const GREATEST: u32 = 65504_f32.to_bits();
/// How many halves there are to a unit, below the least normal one.
const SMALL_STEPS: f32 = (1 << 24) as f32;
const INFINITY: u32 = f32::INFINITY.to_bits();
/// Every NaN becomes this one, since a half cannot hold them all.
const NAN: u32 = 0x7fc0_0000;

/// Adds a function that rounds the first output, and gives a call to it.
pub fn round_output(editor: &mut Editor) -> Option<Instruction> {
    let (output, float, unsigned, boolean) = (editor.output(0)?, editor.float(), editor.unsigned(), editor.boolean());
    let color = editor.load(output)?;
    let bits: Vec<Word> = editor.split(color).into_iter().map(|value| editor.as_unsigned(value)).collect();
    // With a variable for each component, one that is constant costs nothing where the branches join.
    let results: Vec<Word> = bits.iter().map(|_| editor.variable(StorageClass::Private, float, None)).collect();
    let store = |editor: &mut Editor, round: fn(&mut Editor, Word) -> Word| {
        for (&bits, &result) in bits.iter().zip(&results) {
            let rounded = round(editor, bits);
            let rounded = editor.emit(Op::Bitcast, float, &[rounded]);
            editor.store(result, rounded);
        }
        Some(())
    };
    store(editor, round_usual)?;

    // One less than zero wraps round, and so is not small. The sign bit makes a negative value large.
    let lowered: Vec<Word> = bits.iter().map(|&bits| with(editor, Op::ISub, unsigned, bits, 1)).collect();
    let least = lowered.into_iter().reduce(|a, b| editor.math(Math::UMin, unsigned, &[a, b]))?;
    let most = bits.iter().copied().reduce(|a, b| editor.math(Math::UMax, unsigned, &[a, b]))?;
    let is_small = with(editor, Op::ULessThan, boolean, least, LEAST_NORMAL - 1);
    let is_large = with(editor, Op::UGreaterThan, boolean, most, GREATEST);
    let is_unusual = editor.emit(Op::LogicalOr, boolean, &[is_small, is_large]);
    let in_full = editor.apart(|editor| store(editor, round_any))?;
    let gathered = editor.apart(|editor| {
        let components: Vec<Word> = results.iter().map(|&result| editor.load(result)).collect::<Option<_>>()?;
        let color = editor.join(&components)?;
        editor.store(output, color);
        Some(())
    })?;
    Some(editor.function(is_unusual, in_full, gathered))
}

fn round_usual(editor: &mut Editor, bits: Word) -> Word {
    let unsigned = editor.unsigned();
    with(editor, Op::BitwiseAnd, unsigned, bits, !DROPPED)
}

fn round_any(editor: &mut Editor, bits: Word) -> Word {
    let (float, unsigned, boolean) = (editor.float(), editor.unsigned(), editor.boolean());
    let [sign, size] = [SIGN, !SIGN].map(|mask| with(editor, Op::BitwiseAnd, unsigned, bits, mask));

    let [up, down] = [SMALL_STEPS, SMALL_STEPS.recip()].map(|factor| editor.constant(float, factor.to_bits()));
    let value = editor.emit(Op::Bitcast, float, &[size]);
    let steps = editor.emit(Op::FMul, float, &[value, up]);
    let steps = editor.math(Math::Floor, float, &[steps]);
    let small = editor.emit(Op::FMul, float, &[steps, down]);

    let (mut rounded, normal) = (editor.as_unsigned(small), round_usual(editor, size));
    let [greatest, infinity, nan] = [GREATEST, INFINITY, NAN].map(|bits| editor.constant(unsigned, bits));
    for (least, result) in [(LEAST_NORMAL, normal), (GREATEST, greatest), (INFINITY, infinity)] {
        let applies = with(editor, Op::UGreaterThanEqual, boolean, size, least);
        rounded = editor.emit(Op::Select, unsigned, &[applies, result, rounded]);
    }
    let signed = editor.emit(Op::BitwiseOr, unsigned, &[rounded, sign]);
    let is_nan = with(editor, Op::UGreaterThan, boolean, size, INFINITY);
    editor.emit(Op::Select, unsigned, &[is_nan, nan, signed])
}

/// An operation on some bits and a constant, whose result has the type `ty`.
fn with(editor: &mut Editor, op: Op, ty: Word, bits: Word, constant: u32) -> Word {
    let unsigned = editor.unsigned();
    let constant = editor.constant(unsigned, constant);
    editor.emit(op, ty, &[bits, constant])
}
