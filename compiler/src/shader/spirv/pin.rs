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
    halves,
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

/// How a shader gets a value that the device's 16-bit float targets hold exactly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Halves {
    /// It packs and unpacks the value.
    #[default]
    Packed,
    /// It does so twice. SwiftShader rounds some values to infinity, and then infinity to NaN.
    PackedTwice,
    /// It works on the bits, which lavapipe is quicker at.
    ByBits,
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

/// Gives the statements that round the output, for the caller to end the shader with.
pub fn apply(editor: &mut Editor, pins: Pins, halves: Halves) -> Option<Vec<Instruction>> {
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
    let rounded = |editor: &mut Editor, to, times| {
        let change = |editor: &mut Editor, color| (0..times).try_fold(color, |color, _| round(editor, color, to));
        editor.apart(|editor| editor.change_output(change))
    };
    let rounding = match (pins.output, halves) {
        (Some(Rounding::Half), Halves::ByBits) => vec![halves::round_output(editor)?],
        (Some(Rounding::Half), Halves::PackedTwice) => rounded(editor, Rounding::Half, 2)?,
        (Some(to), _) => rounded(editor, to, 1)?,
        (None, _) => Vec::new(),
    };
    let instructions = editor.module.functions.iter().flat_map(|function| function.all_inst_iter()).chain(&rounding);
    let results: Vec<Word> =
        instructions.filter(|it| operations(editor, it).is_some()).filter_map(|it| it.result_id).collect();
    results.into_iter().for_each(|result| keep_exact(editor.module, result));
    Some(rounding)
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
