//! Finds each `textureLoad` at the fragment's own pixel, and takes off its clamp where the texture covers the target.
//!
//! The clamp is cheap, but asking a texture for its size takes some twenty instructions on AMD's GPUs.

use rspirv::{
    dr::{Instruction, Operand},
    spirv::{BuiltIn, Decoration, GlslStd450Op as Math, Op, Word},
};
use rustc_hash::FxHashMap;

use super::edit::{Editor, id};

/// What a value is known to be.
#[derive(Clone, Copy, PartialEq)]
enum Known {
    /// `ScreenData`, or another struct with `FragCoord` first.
    Input,
    /// `FragCoord`, or its x and y.
    Position,
    /// Those as integers.
    Pixel,
}

/// A bit for each binding that is loaded at the own pixel.
pub fn bindings(editor: &Editor) -> u32 {
    loads(editor).values().fold(0, |all, binding| all | 1 << binding)
}

/// `covering` has a bit for each binding whose first mip is at least as large as the target.
pub fn unclamp(editor: &mut Editor, covering: u32) {
    let loads = loads(editor);
    editor.rewrite(|editor, load| {
        loads.get(&load.result_id?).filter(|&binding| covering >> binding & 1 == 1)?;
        load.operands[1] = Operand::IdRef(coordinates(editor)?);
        Some(())
    });
}

/// The fragment's own pixel.
pub fn coordinates(editor: &mut Editor) -> Option<Word> {
    let (position, unsigned) = (editor.built_in(BuiltIn::FragCoord)?, editor.unsigned());
    let sides = [editor.component(position, 0)?, editor.component(position, 1)?];
    let (sides, pair) = (sides.map(|side| editor.emit(Op::ConvertFToU, unsigned, &[side])), editor.vector(unsigned, 2));
    Some(editor.emit(Op::CompositeConstruct, pair, &sides))
}

/// The binding of each such load, by its result.
fn loads(editor: &Editor) -> FxHashMap<Word, u32> {
    let module = &editor.module;
    // A helper invocation can lie past the target's edge, and a derivative would show what it read there.
    let derives = |op: &str| op.ends_with("ImplicitLod") || op.starts_with("DPd") || op.starts_with("Fwidth");
    if module.all_inst_iter().any(|it| derives(it.class.opname)) {
        return FxHashMap::default();
    }
    let binding = |annotation: &Instruction| match annotation.operands[..] {
        [Operand::IdRef(variable), Operand::Decoration(Decoration::Binding), Operand::LiteralBit32(binding)] => {
            Some((variable, binding))
        }
        _ => None,
    };
    let bindings: FxHashMap<Word, u32> = module.annotations.iter().filter_map(binding).collect();
    let (mut known, mut loads) = (FxHashMap::<Word, Known>::default(), FxHashMap::default());
    // What all calls so far pass to each function. naga writes a function before its callers.
    let mut arguments = FxHashMap::<Word, Vec<Option<Known>>>::default();
    for function in module.functions.iter().rev() {
        let given = function.def_id().and_then(|function| arguments.remove(&function)).unwrap_or_default();
        known.extend(function.parameters.iter().zip(given).filter_map(|(it, given)| it.result_id.zip(given)));
        for instruction in function.blocks.iter().flat_map(|block| &block.instructions) {
            let (Some(result), Some(first)) = (instruction.result_id, id(instruction, 0)) else { continue };
            let operand = |index| known.get(&id(instruction, index)?).copied();
            match instruction.class.opcode {
                Op::FunctionCall => {
                    let passed: Vec<_> = (1..instruction.operands.len()).map(operand).collect();
                    let agreed = arguments.entry(first).or_insert_with(|| passed.clone());
                    agreed.iter_mut().zip(passed).filter(|(old, new)| **old != *new).for_each(|(old, _)| *old = None);
                }
                Op::ImageFetch if id(instruction, 3).is_some_and(|mip| editor.bits(mip) == Some(0)) => {
                    // The third operand of the clamp is what the author wrote.
                    let unclamped = id(instruction, 1).and_then(|clamp| id(editor.made_by(Op::ExtInst, clamp)?, 2));
                    let is_own = unclamped.and_then(|it| known.get(&it)) == Some(&Known::Pixel);
                    let binding = editor.made_by(Op::Load, first).and_then(|image| bindings.get(&id(image, 0)?));
                    loads.extend(binding.filter(|_| is_own).map(|&binding| (result, binding)));
                }
                _ => {
                    let value = follow(editor, instruction, operand);
                    known.extend(value.map(|value| (result, value)));
                }
            }
        }
    }
    loads
}

fn follow(editor: &Editor, instruction: &Instruction, operand: impl Fn(usize) -> Option<Known>) -> Option<Known> {
    use Operand::{LiteralBit32 as Number, LiteralExtInstInteger as Function};
    let ty = instruction.result_type?;
    match (instruction.class.opcode, operand(0), &instruction.operands[1..]) {
        (Op::Load, ..) if editor.is_built_in(id(instruction, 0)?, BuiltIn::FragCoord) => Some(Known::Position),
        (Op::CompositeConstruct, Some(Known::Position), _) => editor.made_by(Op::TypeStruct, ty).map(|_| Known::Input),
        (Op::CompositeExtract, Some(Known::Input), [Number(0)]) => Some(Known::Position),
        (Op::VectorShuffle, Some(Known::Position), [_, Number(0), Number(1)]) => Some(Known::Position),
        (Op::ConvertFToS | Op::ConvertFToU, Some(Known::Position), _) if editor.components(ty).1 == 2 => {
            Some(Known::Pixel)
        }
        // naga keeps a float within the integers before it converts it.
        (Op::ExtInst, _, &[Function(function), _, Operand::IdRef(low), Operand::IdRef(high)])
            if function == Math::FClamp as u32 =>
        {
            let all = |vector: Word, test: fn(f32) -> bool| {
                let parts = editor.made_by(Op::ConstantComposite, vector).map(|vector| &vector.operands);
                let holds = |part: &Operand| {
                    part.id_ref_any().and_then(|it| editor.bits(it)).map(f32::from_bits).is_some_and(test)
                };
                parts.is_some_and(|parts| parts.iter().all(holds))
            };
            operand(2).filter(|_| all(low, |low| low <= 0.0) && all(high, |high| high >= 1e9))
        }
        _ => None,
    }
}
