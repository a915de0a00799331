//! Follows the invocation's own place through a shader, to see which texels each texture access can touch.
//!
//! `textureLoad(source, vec2i(in.position.xy), 0)` reaches SPIR-V as a chain of calls, swizzles and conversions. Each
//! value on the way is given a [`Known`], and anything that this does not recognise is simply not known.

use rspirv::{
    dr::{Function, Instruction, Operand},
    spirv::{BuiltIn, Decoration, GlslStd450Op as Math, ImageOperands, Op, StorageClass, Word},
};
use rustc_hash::FxHashMap;

use super::edit::{Editor, id};

/// Which components of a place a value has.
#[derive(Clone, Copy, PartialEq)]
pub enum Axes {
    X,
    Y,
    Z,
    /// The first two or more.
    All,
}

/// What a value is known to be.
#[derive(Clone, Copy, PartialEq)]
pub enum Known {
    /// A struct with `FragCoord` first, and perhaps the screen's uv second.
    Input {
        has_uv: bool,
    },
    /// `FragCoord`.
    Position(Axes),
    /// That as integers, or a compute invocation's global id.
    Pixel(Axes),
    Uv,
    /// The texture at this binding, as a variable or a value, with or without a sampler.
    Image(u32),
    /// The size of its first mip.
    Size(u32, Axes),
}

/// How an instruction uses a texture.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    /// It loads or stores the texel of its own pixel, in the first mip.
    AtPixel,
    /// It samples the first mip, or the one that derivatives choose, at `in.uv`.
    AtUv,
    Measures,
    Elsewhere,
}

pub struct Places {
    known: FxHashMap<Word, Known>,
    /// What all calls pass to each function.
    arguments: FxHashMap<Word, Vec<Option<Known>>>,
    /// Whether loads have had their clamps added.
    clamped: bool,
}

impl Places {
    pub fn new(editor: &Editor, clamped: bool) -> Self {
        let image = |annotation: &Instruction| match annotation.operands[..] {
            [Operand::IdRef(variable), Operand::Decoration(Decoration::Binding), Operand::LiteralBit32(binding)] => {
                editor.made_by(Op::TypeImage, editor.pointee(variable)?.1).map(|_| (variable, Known::Image(binding)))
            }
            _ => None,
        };
        let known = editor.module.annotations.iter().filter_map(image).collect();
        let mut places = Self { known, arguments: FxHashMap::default(), clamped };
        // naga writes a function before its callers. The second round uses what the first learnt of results.
        for _ in 0..2 {
            places.arguments.clear();
            editor.module.functions.iter().rev().for_each(|function| places.function(editor, function));
        }
        places
    }

    /// What operand number `operand` is.
    pub fn operand(&self, instruction: &Instruction, operand: usize) -> Option<Known> {
        self.known.get(&id(instruction, operand)?).copied()
    }

    /// The binding of the texture that an instruction works on.
    pub fn binding(&self, instruction: &Instruction) -> Option<u32> {
        if let Some(Known::Image(binding)) = self.operand(instruction, 0) { Some(binding) } else { None }
    }

    /// Each texture that an instruction uses, by its binding.
    pub fn accesses(&self, editor: &Editor, instruction: &Instruction) -> Vec<(u32, Access)> {
        if instruction.class.opcode != Op::FunctionCall {
            return Vec::from_iter(self.binding(instruction).zip(self.access(editor, instruction)));
        }
        // A function that is given several textures is not followed.
        let agreed = id(instruction, 0).and_then(|function| self.arguments.get(&function));
        let lost = |index: usize| match self.operand(instruction, index + 1)? {
            Known::Image(binding) if agreed?[index].is_none() => Some((binding, Access::Elsewhere)),
            _ => None,
        };
        (0..instruction.operands.len() - 1).filter_map(lost).collect()
    }

    /// How an instruction uses the texture that is its first operand, unless it only hands it on.
    pub fn access(&self, editor: &Editor, instruction: &Instruction) -> Option<Access> {
        let rest = instruction.operands.get(2..).unwrap_or_default();
        let is_first_mip =
            matches!(rest, [Operand::ImageOperands(ImageOperands::LOD), Operand::IdRef(mip)] if is_zero(editor, *mip));
        let has_no_mips = matches!(rest, [] | [Operand::ImageOperands(ImageOperands::SAMPLE), _]);
        let is_pixel = |value: Option<Word>| value.and_then(|it| self.known.get(&it)) == Some(&Known::Pixel(Axes::All));
        // The third operand of a clamp is what the author wrote.
        let written = |clamp| if self.clamped { id(editor.made_by(Op::ExtInst, clamp)?, 2) } else { Some(clamp) };
        let at_uv = self.operand(instruction, 1) == Some(Known::Uv);
        Some(match instruction.class.opcode {
            Op::Load | Op::SampledImage | Op::Image => return None,
            Op::ImageQuerySize | Op::ImageQuerySizeLod | Op::ImageQueryLevels | Op::ImageQuerySamples => {
                Access::Measures
            }
            Op::ImageFetch | Op::ImageRead
                if (is_first_mip || has_no_mips) && is_pixel(id(instruction, 1).and_then(written)) =>
            {
                Access::AtPixel
            }
            Op::ImageWrite if is_pixel(id(instruction, 1)) => Access::AtPixel,
            Op::ImageSampleExplicitLod if at_uv && is_first_mip => Access::AtUv,
            Op::ImageSampleImplicitLod if at_uv && rest.iter().all(|it| *it == ImageOperands::empty().into()) => {
                Access::AtUv
            }
            _ => Access::Elsewhere,
        })
    }

    fn function(&mut self, editor: &Editor, function: &Function) {
        let given = function.def_id().and_then(|function| self.arguments.get(&function)).cloned().unwrap_or_default();
        self.known.extend(function.parameters.iter().zip(given).filter_map(|(it, given)| it.result_id.zip(given)));
        let (constants, mut returned) = (stored_once(function), None);
        for instruction in function.blocks.iter().flat_map(|block| &block.instructions) {
            let Some(first) = id(instruction, 0) else { continue };
            let (name, value) = match instruction.class.opcode {
                Op::FunctionCall => {
                    let passed: Vec<_> =
                        (1..instruction.operands.len()).map(|at| self.operand(instruction, at)).collect();
                    let agreed = self.arguments.entry(first).or_insert_with(|| passed.clone());
                    agreed.iter_mut().zip(passed).filter(|(old, new)| **old != *new).for_each(|(old, _)| *old = None);
                    (instruction.result_id, self.operand(instruction, 0))
                }
                Op::ReturnValue => {
                    let value = self.operand(instruction, 0);
                    returned = Some(value.filter(|_| returned.is_none_or(|earlier| earlier == value)));
                    continue;
                }
                Op::Store if constants.get(&first) == Some(&true) => (Some(first), self.operand(instruction, 1)),
                _ => (instruction.result_id, self.follow(editor, instruction)),
            };
            self.known.extend(name.zip(value));
        }
        // A function's own id stands for its result.
        self.known.extend(function.def_id().zip(returned.flatten()));
    }

    fn follow(&self, editor: &Editor, instruction: &Instruction) -> Option<Known> {
        use Known::*;
        use Operand::{LiteralBit32 as Number, LiteralExtInstInteger as Function};
        let (ty, first) = (instruction.result_type?, id(instruction, 0)?);
        let operand = |index| self.operand(instruction, index);
        let narrowed = |value, axes| match value {
            Position(Axes::All) => Some(Position(axes)),
            Pixel(Axes::All) => Some(Pixel(axes)),
            Size(binding, Axes::All) => Some(Size(binding, axes)),
            Uv if axes == Axes::All => Some(Uv),
            _ => None,
        };
        let is_whole_number = editor.made_by(Op::TypeInt, editor.components(ty).0).is_some();
        match (instruction.class.opcode, operand(0), &instruction.operands[1..]) {
            (Op::Load, ..) if editor.is_built_in(first, BuiltIn::FragCoord) => Some(Position(Axes::All)),
            (Op::Load, ..) if editor.is_built_in(first, BuiltIn::GlobalInvocationId) => Some(Pixel(Axes::All)),
            // What a mesh has there is a position, with three components.
            (Op::Load, None, _) if editor.components(ty).1 == 2 && editor.pointee(first)?.0 == StorageClass::Input => {
                editor.decorated(Decoration::Location, 0).any(|variable| variable == first).then_some(Uv)
            }
            (Op::Load | Op::SampledImage | Op::Image, held, _) => held,
            (Op::ImageQuerySize, Some(Image(binding)), _) => Some(Size(binding, Axes::All)),
            (Op::ImageQuerySizeLod, Some(Image(binding)), &[Operand::IdRef(mip)]) if is_zero(editor, mip) => {
                Some(Size(binding, Axes::All))
            }
            (Op::CompositeConstruct, Some(Position(Axes::All)), _) if editor.made_by(Op::TypeStruct, ty).is_some() => {
                Some(Input { has_uv: operand(1) == Some(Uv) })
            }
            (Op::CompositeConstruct, Some(Pixel(Axes::X)), [_]) if editor.components(ty).1 == 2 => {
                (operand(1) == Some(Pixel(Axes::Y))).then_some(Pixel(Axes::All))
            }
            (Op::CompositeExtract, Some(Input { .. }), [Number(0)]) => Some(Position(Axes::All)),
            (Op::CompositeExtract, Some(Input { has_uv: true }), [Number(1)]) => Some(Uv),
            (Op::CompositeExtract, Some(value), [Number(0)]) => narrowed(value, Axes::X),
            (Op::CompositeExtract, Some(value), [Number(1)]) => narrowed(value, Axes::Y),
            (Op::CompositeExtract, Some(value), [Number(2)]) if !matches!(value, Position(_)) => {
                narrowed(value, Axes::Z)
            }
            (Op::VectorShuffle, Some(value), [_, Number(0), Number(1)]) => narrowed(value, Axes::All),
            (Op::ConvertFToS | Op::ConvertFToU, Some(Position(axes)), _) if editor.components(ty).1 <= 2 => {
                Some(Pixel(axes))
            }
            (Op::Bitcast, value @ Some(Pixel(_) | Size(..)), _) if is_whole_number => value,
            (Op::ExtInst, _, &[Function(function), _]) if function == Math::Floor as u32 => {
                operand(2).filter(|value| matches!(value, Position(_)))
            }
            // naga keeps a float within the integers before it converts it.
            (Op::ExtInst, _, &[Function(function), _, Operand::IdRef(low), Operand::IdRef(high)])
                if function == Math::FClamp as u32 =>
            {
                let is_wide = all(editor, low, |low| low <= 0.0) && all(editor, high, |high| high >= 1e9);
                operand(2).filter(|value| is_wide && matches!(value, Position(_)))
            }
            _ => None,
        }
    }
}

/// For each local variable, whether its one store comes before its function first branches, and all else that uses it is a load.
fn stored_once(function: &Function) -> FxHashMap<Word, bool> {
    let mut once = FxHashMap::<Word, Option<bool>>::default();
    let branches = |it: &Instruction| matches!(it.class.opcode, Op::SelectionMerge | Op::LoopMerge);
    let top = function.blocks.iter().take_while(|block| !block.instructions.iter().any(branches)).count();
    for (index, block) in function.blocks.iter().enumerate() {
        for instruction in &block.instructions {
            if instruction.class.opcode == Op::Variable {
                once.extend(instruction.result_id.map(|variable| (variable, None)));
            }
            let is_store = instruction.class.opcode == Op::Store;
            for operand in instruction.operands.iter().filter_map(Operand::id_ref_any) {
                let Some(state) = once.get_mut(&operand) else { continue };
                if !(instruction.class.opcode == Op::Load && state.is_some()) {
                    *state = Some(is_store && index <= top && state.is_none());
                }
            }
        }
    }
    once.into_iter().map(|(variable, state)| (variable, state == Some(true))).collect()
}

fn is_zero(editor: &Editor, value: Word) -> bool {
    // naga converts the level of a depth texture, which is an integer.
    let converted = [Op::ConvertSToF, Op::ConvertUToF].into_iter().find_map(|op| id(editor.made_by(op, value)?, 0));
    editor.bits(converted.unwrap_or(value)) == Some(0)
}

/// Whether `test` holds for a constant float, or for each component of a constant vector.
fn all(editor: &Editor, constant: Word, test: fn(f32) -> bool) -> bool {
    let holds = |scalar: Option<Word>| scalar.and_then(|it| editor.bits(it)).map(f32::from_bits).is_some_and(test);
    match editor.made_by(Op::ConstantComposite, constant) {
        Some(vector) => vector.operands.iter().all(|part| holds(part.id_ref_any())),
        None => holds(Some(constant)),
    }
}
