//! Pins down what a driver is otherwise free to choose, so that a shader gives the same bits alone and fused.
//!
//! A driver may contract and reorder arithmetic differently in another context, and it rounds a store in its own way.
//! So a shader that could be fused does its arithmetic as written, and rounds its result itself to a value that the
//! target holds exactly. It does so in every mode, fused or not.

use framewright_schema::Format;
use rspirv::{
    dr::{Instruction, Module, Operand},
    spirv::{Decoration, GlslStd450Op as Math, Op, Word},
};

use super::{
    edit::{Editor, refs, statement},
    places::Places,
};

/// Exact arithmetic is slower. With more operations on floats than this, that costs more than fusing saves.
const MOST_OPERATIONS: u32 = 256;

/// How a format stores its components, for the formats in which a shader can reproduce that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    /// As they are.
    Single,
    /// As 16-bit floats.
    Half,
    /// In 255 steps from 0 to 1.
    Byte,
}

impl Rounding {
    /// `None` if a pass cannot be fused through this format.
    pub const fn of(format: Format) -> Option<Self> {
        use Format::*;
        match format {
            R32Float | Rg32Float | Rgba32Float => Some(Self::Single),
            R16Float | Rg16Float | Rgba16Float => Some(Self::Half),
            R8Unorm | Rg8Unorm | Rgba8Unorm | Bgra8Unorm => Some(Self::Byte),
            _ => None,
        }
    }
}

/// What is pinned beside the arithmetic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pins {
    /// How the one output is rounded, if another pass could take it in place of a texel.
    pub output: Option<Rounding>,
    /// A bit for each binding of [`Rounding::Byte`] that another pass could stand in for. Drivers differ in the last
    /// bit of the float that a byte becomes.
    pub bytes: u32,
}

/// How many floats an instruction works out, if it is arithmetic.
fn operations(editor: &Editor, instruction: &Instruction) -> Option<u32> {
    use Op::*;
    let (scalar, count) = editor.components(instruction.result_type?);
    match instruction.class.opcode {
        FAdd | FSub | FMul | FDiv | FRem | FMod | FNegate | VectorTimesScalar => Some(count),
        ExtInst => editor.made_by(TypeFloat, scalar).map(|_| count),
        Dot | MatrixTimesVector | VectorTimesMatrix => Some(count * 4),
        MatrixTimesScalar | MatrixTimesMatrix => Some(64),
        _ => None,
    }
}

pub fn is_cheap(editor: &Editor) -> bool {
    let instructions = || editor.module.functions.iter().flat_map(|function| function.all_inst_iter());
    instructions().all(|it| it.class.opcode != Op::LoopMerge)
        && instructions().filter_map(|it| operations(editor, it)).fold(0, u32::saturating_add) <= MOST_OPERATIONS
}

pub fn keep_exact(module: &mut Module, result: Word) {
    let annotation = statement(Op::Decorate, vec![Operand::IdRef(result), Decoration::NoContraction.into()]);
    if !module.annotations.contains(&annotation) {
        module.annotations.push(annotation);
    }
}

pub fn apply(editor: &mut Editor, pins: Pins, packs_badly: bool) -> Option<()> {
    let places = Places::new(editor, true);
    editor.rewrite(|editor, fetch| {
        places
            .binding(fetch)
            .filter(|binding| fetch.class.opcode == Op::ImageFetch && pins.bytes >> binding & 1 != 0)?;
        let texel = editor.emit_with(Op::ImageFetch, fetch.result_type?, fetch.operands.clone());
        let texel = round(editor, texel, Rounding::Byte)?;
        *fetch = Instruction::new(Op::CopyObject, fetch.result_type, fetch.result_id, refs(&[texel]));
        Some(())
    });
    match pins.output {
        Some(Rounding::Half) if packs_badly => editor.change_output(|editor, color| {
            let components = Vec::from_iter(editor.split(color).into_iter().map(|value| nearest_half(editor, value)));
            editor.join(&components)
        })?,
        Some(rounding) => editor.change_output(|editor, color| round(editor, color, rounding))?,
        None => {}
    }
    let instructions = editor.module.functions.iter().flat_map(|function| function.all_inst_iter());
    let results: Vec<Word> =
        instructions.filter(|it| operations(editor, it).is_some()).filter_map(|it| it.result_id).collect();
    results.into_iter().for_each(|result| keep_exact(editor.module, result));
    Some(())
}

/// The nearest value that a 16-bit float holds, with no conversion.
fn nearest_half(editor: &mut Editor, value: Word) -> Word {
    /// The bits of a float that a half lacks.
    const DROPPED: u32 = (1 << 13) - 1;
    const SIGN: u32 = 1 << 31;
    // From 0.5 on, floats are as far apart as the halves below the least normal one.
    let limits = [0.5, 1.0 / 16384.0, 65520.0, f32::INFINITY].map(f32::to_bits);
    let (float, unsigned, boolean) = (editor.float(), editor.unsigned(), editor.boolean());
    let [shift, least_normal, too_large, infinity] = limits.map(|bits| editor.constant(float, bits));
    let with = |editor: &mut Editor, op, bits, constant| {
        let constant = editor.constant(unsigned, constant);
        editor.emit(op, unsigned, &[bits, constant])
    };
    let bits = editor.as_unsigned(value);
    let (sign, size_bits) = (with(editor, Op::BitwiseAnd, bits, SIGN), with(editor, Op::BitwiseAnd, bits, !SIGN));
    let size = editor.emit(Op::Bitcast, float, &[size_bits]);

    let normal = with(editor, Op::IAdd, size_bits, DROPPED.div_ceil(2));
    let normal = with(editor, Op::BitwiseAnd, normal, !DROPPED);
    let normal = editor.emit(Op::Bitcast, float, &[normal]);
    let shifted = editor.emit(Op::FAdd, float, &[size, shift]);
    // NaN fails both comparisons, and comes through as this.
    let mut rounded = editor.emit(Op::FSub, float, &[shifted, shift]);
    for (least, result) in [(least_normal, normal), (too_large, infinity)] {
        let applies = editor.emit(Op::FOrdGreaterThanEqual, boolean, &[size, least]);
        rounded = editor.emit(Op::Select, float, &[applies, result, rounded]);
    }
    let rounded = editor.as_unsigned(rounded);
    let signed = editor.emit(Op::BitwiseOr, unsigned, &[rounded, sign]);
    editor.emit(Op::Bitcast, float, &[signed])
}

fn round(editor: &mut Editor, color: Word, rounding: Rounding) -> Option<Word> {
    let (components, unsigned) = (editor.split(color), editor.unsigned());
    let padded = |some: &[Word], count| Vec::from_iter(some.iter().cycle().take(count).copied());
    let mut rounded = Vec::new();
    match rounding {
        Rounding::Single => return Some(color),
        Rounding::Byte => {
            let vector = editor.join(&padded(&components, 4))?;
            let packed = editor.math(Math::PackUnorm4x8, unsigned, &[vector]);
            let unpacked = editor.math(Math::UnpackUnorm4x8, editor.type_of(vector)?, &[packed]);
            rounded = editor.split(unpacked);
        }
        Rounding::Half => {
            for pair in components.chunks(2) {
                let (vector, shift) = (editor.join(&padded(pair, 2))?, editor.constant(unsigned, 16));
                let packed = editor.math(Math::PackHalf2x16, unsigned, &[vector]);
                // Mesa 22.3 takes the second half of a constant to be zero.
                for half in [packed, editor.emit(Op::ShiftRightLogical, unsigned, &[packed, shift])] {
                    let unpacked = editor.math(Math::UnpackHalf2x16, editor.type_of(vector)?, &[half]);
                    rounded.push(editor.component(unpacked, 0)?);
                }
            }
        }
    }
    editor.join(&rounded[..components.len()])
}
