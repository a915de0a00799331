//! Shows a shader only the drawn part of an image, as if the image had that size.
//!
//! Under a render scale a target keeps its memory, and its picture fills the top left: its *area*. Size queries then
//! give the area, which also confines loads, as their clamps ask for the size. Samples are scaled into the area, and kept
//! from its edge, beyond which lies whatever the memory held before. Each mip has its own edge, so a sample between two
//! mips becomes one of each.

use framewright_schema::{Filter, Wrap};
use rspirv::{
    dr::{Instruction, Operand},
    spirv::{Capability, Decoration, GlslStd450Op as Math, ImageOperands, Op, StorageClass, Word},
};
use rustc_hash::FxHashMap;

use super::{
    edit::{Editor, id, refs},
    extras::{Extras, Rows},
};

/// How far a sample stays from the area's edge, in texels. A weight of zero would still let a NaN through.
const INSET: f32 = 0.5 + 1.0 / 64.0;

/// Where the area of an image is found.
#[derive(Clone, Copy)]
enum Area {
    Binding(u32),
    /// A function's parameter can be any image, so each caller leaves its row in this variable.
    Passed(Word),
}

struct Rewriter {
    rows: Rows,
    extras: Extras,
    /// By the variable or parameter that points to the image.
    areas: FxHashMap<Word, Area>,
    parameters: FxHashMap<Word, Vec<Word>>,
}

pub fn apply(editor: &mut Editor, rows: Rows, extras: Extras) {
    let bindings = (0..u32::BITS).filter(|binding| extras.scaled >> binding & 1 != 0);
    let areas = bindings
        .flat_map(|binding| editor.decorated(Decoration::Binding, binding).map(move |it| (it, Area::Binding(binding))));
    let parameters = editor.module.functions.iter().filter_map(|function| {
        Some((function.def_id()?, function.parameters.iter().filter_map(|it| it.result_id).collect()))
    });
    let mut rewriter = Rewriter { rows, extras, areas: areas.collect(), parameters: parameters.collect() };
    if !rewriter.areas.is_empty() {
        editor.require(Capability::ImageQuery);
        rewriter.follow_calls(editor);
        editor.rewrite(|editor, instruction| rewriter.rewrite(editor, instruction));
    }
}

impl Rewriter {
    /// Finds the parameters that can be given a scaled image. naga writes a function before its callers.
    fn follow_calls(&mut self, editor: &mut Editor) {
        let code = editor.module.functions.iter().rev().flat_map(|function| function.all_inst_iter());
        let calls: Vec<Instruction> = code.filter(|it| it.class.opcode == Op::FunctionCall).cloned().collect();
        for call in &calls {
            for (parameter, argument) in self.arguments(call) {
                if self.area(editor, argument).is_some() && !self.areas.contains_key(&parameter) {
                    let row = row_type(editor);
                    self.areas.insert(parameter, Area::Passed(editor.variable(StorageClass::Private, row, None)));
                }
            }
        }
    }

    fn arguments(&self, call: &Instruction) -> Vec<(Word, Word)> {
        let parameters = id(call, 0).and_then(|function| self.parameters.get(&function)).into_iter().flatten();
        parameters.zip(1..).filter_map(|(&parameter, index)| Some((parameter, id(call, index)?))).collect()
    }

    fn area(&self, editor: &Editor, image: Word) -> Option<Area> {
        let pointer = editor.made_by(Op::Load, image).and_then(|load| id(load, 0));
        self.areas.get(&pointer.unwrap_or(image)).copied()
    }

    /// The width, the height, the wrap mode and the filter. All four are the largest `u32` for an image that is whole.
    fn row(&self, editor: &mut Editor, image: Word) -> Option<Word> {
        match self.area(editor, image)? {
            Area::Binding(binding) => Some(self.rows.load(editor, 1 + binding)),
            Area::Passed(variable) => editor.load(variable),
        }
    }

    fn rewrite(&self, editor: &mut Editor, instruction: &mut Instruction) -> Option<()> {
        match instruction.class.opcode {
            Op::FunctionCall => {
                for (parameter, argument) in self.arguments(instruction) {
                    let Some(&Area::Passed(variable)) = self.areas.get(&parameter) else { continue };
                    let ty = row_type(editor);
                    let row = self.row(editor, argument).unwrap_or_else(|| editor.constant(ty, u32::MAX));
                    editor.store(variable, row);
                }
                Some(())
            }
            // `clamp` leaves no query about any mip but the first.
            op @ (Op::ImageQuerySize | Op::ImageQuerySizeLod) => {
                let (row, ty) = (self.row(editor, id(instruction, 0)?)?, instruction.result_type?);
                let whole = editor.emit_with(op, ty, instruction.operands.clone());
                let (mut sides, layers) = (editor.split(row), editor.component(whole, 2));
                sides.splice(2.., layers);
                let area = editor.join(&sides)?;
                let size = editor.math(Math::UMin, ty, &[whole, area]);
                *instruction = Instruction::new(Op::CopyObject, Some(ty), instruction.result_id, refs(&[size]));
                Some(())
            }
            Op::ImageSampleImplicitLod | Op::ImageSampleExplicitLod => self.sample(editor, instruction, 2),
            Op::ImageSampleDrefImplicitLod | Op::ImageSampleDrefExplicitLod | Op::ImageGather | Op::ImageDrefGather => {
                self.sample(editor, instruction, 3)
            }
            _ => None,
        }
    }

    /// `options` is the position of its image operands.
    fn sample(&self, editor: &mut Editor, sample: &mut Instruction, options: usize) -> Option<()> {
        let image = id(editor.made_by(Op::SampledImage, id(sample, 0)?)?, 0)?;
        let (row, given) = (self.row(editor, image)?, id(sample, 1)?);
        let (ty, unsigned) = (editor.type_of(given)?, editor.unsigned());
        let (float, count) = editor.components(ty);
        let (pair, query, zero) =
            (editor.vector(float, 2), editor.vector(unsigned, count), editor.constant(unsigned, 0));
        let whole = editor.emit(Op::ImageQuerySizeLod, query, &[image, zero]);
        let (whole, area) = (swizzle(editor, whole, &[0, 1])?, swizzle(editor, row, &[0, 1])?);
        let area = editor.math(Math::UMin, editor.type_of(whole)?, &[whole, area]);
        let first = [area, whole].map(|size| editor.emit(Op::ConvertUToF, pair, &[size]));

        let (uv, layer) = (swizzle(editor, given, &[0, 1])?, editor.component(given, 2));
        let level = self.extras.has_mips.then(|| level(editor, sample, options, (image, uv), first)).flatten();
        let offset = take_offset(sample, options).map(|offset| editor.emit(Op::ConvertSToF, pair, &[offset]));
        let place = |editor: &mut Editor, sizes: [Word; 2]| {
            let mut uv = uv;
            if let Some(texels) = offset {
                let shift = editor.emit(Op::FDiv, pair, &[texels, sizes[0]]);
                uv = editor.emit(Op::FAdd, pair, &[uv, shift]);
            }
            if self.extras.wraps {
                uv = wrap(editor, uv, row)?;
            }
            let scale = editor.emit(Op::FDiv, pair, &sizes);
            uv = editor.emit(Op::FMul, pair, &[uv, scale]);
            uv = self.confine(editor, uv, sizes, pair);
            Some(Operand::IdRef(layer.map_or(uv, |it| editor.emit(Op::CompositeConstruct, ty, &[uv, it]))))
        };
        let Some(level) = level else {
            if has(sample, options, ImageOperands::GRAD) {
                let scale = editor.emit(Op::FDiv, pair, &first);
                for at in [options + 1, options + 2] {
                    sample.operands[at] = Operand::IdRef(editor.emit(Op::FMul, pair, &[id(sample, at)?, scale]));
                }
            }
            sample.operands[1] = place(editor, first)?;
            return Some(());
        };

        let (mips, share) = two_mips(editor, level, row)?;
        let (result, mut texels) = (sample.result_type?, [0; 2]);
        let op = if options == 2 { Op::ImageSampleExplicitLod } else { Op::ImageSampleDrefExplicitLod };
        for (texel, mip) in texels.iter_mut().zip(mips) {
            let sizes = first.map(|size| mip_size(editor, size, mip, pair));
            let mut operands = sample.operands[..options].to_vec();
            operands[1] = place(editor, sizes)?;
            operands.extend([ImageOperands::LOD.into(), Operand::IdRef(mip)]);
            *texel = editor.emit_with(op, result, operands);
        }
        // A share of zero would turn infinity into NaN.
        let (boolean, none) = (editor.boolean(), editor.constant(float, 0));
        let is_between = editor.emit(Op::FOrdGreaterThan, boolean, &[share, none]);
        let shares = editor.join(&vec![share; editor.components(result).1 as usize])?;
        let mixed = editor.math(Math::FMix, result, &[texels[0], texels[1], shares]);
        *sample = Instruction::new(Op::Select, Some(result), sample.result_id, refs(&[is_between, mixed, texels[0]]));
        Some(())
    }

    /// Keeps a sample's texels inside the area, along each axis on which that is not the whole image.
    fn confine(&self, editor: &mut Editor, uv: Word, [area, whole]: [Word; 2], pair: Word) -> Word {
        let (inset, boolean) = (editor.constant(pair, INSET.to_bits()), editor.boolean());
        let mut inside = uv;
        if self.extras.wraps {
            let least = editor.emit(Op::FDiv, pair, &[inset, whole]);
            inside = editor.math(Math::FMax, pair, &[inside, least]);
        }
        let last = editor.emit(Op::FSub, pair, &[area, inset]);
        let most = editor.emit(Op::FDiv, pair, &[last, whole]);
        let (inside, flags) = (editor.math(Math::FMin, pair, &[inside, most]), editor.vector(boolean, 2));
        let is_part = editor.emit(Op::FOrdLessThan, flags, &[area, whole]);
        editor.emit(Op::Select, pair, &[is_part, inside, uv])
    }
}

fn row_type(editor: &mut Editor) -> Word {
    let unsigned = editor.unsigned();
    editor.vector(unsigned, 4)
}

fn swizzle(editor: &mut Editor, vector: Word, components: &[u32]) -> Option<Word> {
    let ty = editor.vector(editor.components(editor.type_of(vector)?).0, components.len() as u32);
    let operands = refs(&[vector, vector]).into_iter().chain(components.iter().copied().map(Operand::LiteralBit32));
    Some(editor.emit_with(Op::VectorShuffle, ty, operands.collect()))
}

fn has(sample: &Instruction, options: usize, option: ImageOperands) -> bool {
    matches!(sample.operands.get(options), Some(Operand::ImageOperands(given)) if given.contains(option))
}

/// Removes a constant offset, which naga writes last. The device would add it after the sample is confined.
fn take_offset(sample: &mut Instruction, options: usize) -> Option<Word> {
    let Some(&Operand::ImageOperands(given)) = sample.operands.get(options) else { return None };
    let offset = sample.operands.pop_if(|_| given.contains(ImageOperands::CONST_OFFSET))?;
    sample.operands[options] = Operand::ImageOperands(given - ImageOperands::CONST_OFFSET);
    sample.operands.pop_if(|_| given == ImageOperands::CONST_OFFSET);
    offset.id_ref_any()
}

/// The mip that a sample reads, with its fraction. A gather reads the first.
fn level(
    editor: &mut Editor,
    sample: &Instruction,
    options: usize,
    (image, uv): (Word, Word),
    [area, _]: [Word; 2],
) -> Option<Word> {
    let pair = editor.type_of(uv)?;
    let (float, unsigned) = (editor.components(pair).0, editor.unsigned());
    let mut level = match sample.class.opcode {
        Op::ImageGather | Op::ImageDrefGather => return None,
        _ if has(sample, options, ImageOperands::LOD) => id(sample, options + 1)?,
        _ => {
            let steps = match has(sample, options, ImageOperands::GRAD) {
                true => [id(sample, options + 1)?, id(sample, options + 2)?],
                false => [Op::DPdx, Op::DPdy].map(|op| editor.emit(op, pair, &[uv])),
            };
            let texels = steps.map(|step| editor.emit(Op::FMul, pair, &[step, area]));
            let lengths = texels.map(|step| editor.math(Math::Length, float, &[step]));
            let longest = editor.math(Math::FMax, float, &lengths);
            editor.math(Math::Log2, float, &[longest])
        }
    };
    if has(sample, options, ImageOperands::BIAS) {
        level = editor.emit(Op::FAdd, float, &[level, id(sample, options + 1)?]);
    }
    let (count, one) = (editor.emit(Op::ImageQueryLevels, unsigned, &[image]), editor.constant(unsigned, 1));
    let last = editor.emit(Op::ISub, unsigned, &[count, one]);
    let range = [level, editor.constant(float, 0), editor.emit(Op::ConvertUToF, float, &[last])];
    Some(editor.math(Math::NClamp, float, &range))
}

/// The mips on both sides of `level`, and the second one's share. The device is left to blend those of a whole image.
fn two_mips(editor: &mut Editor, level: Word, row: Word) -> Option<([Word; 2], Word)> {
    let (float, filter) = (editor.type_of(level)?, editor.component(row, 3)?);
    let (unsigned, boolean) = (editor.unsigned(), editor.boolean());
    let [is_linear, is_nearest] = [Filter::Linear, Filter::Nearest].map(|it| {
        let compared = [filter, editor.constant(unsigned, it as u32)];
        editor.emit(Op::IEqual, boolean, &compared)
    });
    let [finer, coarser, nearest] =
        [Math::Floor, Math::Ceil, Math::RoundEven].map(|it| editor.math(it, float, &[level]));
    let single = editor.emit(Op::Select, float, &[is_nearest, nearest, level]);
    let first = editor.emit(Op::Select, float, &[is_linear, finer, single]);
    let (fraction, none) = (editor.math(Math::Fract, float, &[level]), editor.constant(float, 0));
    Some(([first, coarser], editor.emit(Op::Select, float, &[is_linear, fraction, none])))
}

fn mip_size(editor: &mut Editor, size: Word, mip: Word, pair: Word) -> Word {
    let unsigned = editor.unsigned();
    let (mip, sides) = (editor.emit(Op::ConvertFToU, unsigned, &[mip]), editor.vector(unsigned, 2));
    let shifted =
        [editor.emit(Op::ConvertFToU, sides, &[size]), editor.emit(Op::CompositeConstruct, sides, &[mip, mip])];
    let halved = [editor.emit(Op::ShiftRightLogical, sides, &shifted), editor.constant(sides, 1)];
    let halved = editor.math(Math::UMax, sides, &halved);
    editor.emit(Op::ConvertUToF, pair, &[halved])
}

/// Brings `uv` between 0 and 1, as a sampler with the row's wrap mode would.
fn wrap(editor: &mut Editor, uv: Word, row: Word) -> Option<Word> {
    let (pair, modes, boolean) = (editor.type_of(uv)?, swizzle(editor, row, &[2, 2])?, editor.boolean());
    let [half, two] = [0.5_f32, 2.0].map(|value| editor.constant(pair, value.to_bits()));
    let periods = editor.emit(Op::FMul, pair, &[uv, half]);
    let nearest = editor.math(Math::RoundEven, pair, &[periods]);
    let start = editor.emit(Op::FMul, pair, &[nearest, two]);
    let distance = editor.emit(Op::FSub, pair, &[uv, start]);
    let wrapped = [editor.math(Math::Fract, pair, &[uv]), editor.math(Math::FAbs, pair, &[distance])];
    let (flags, ty) = (editor.vector(boolean, 2), editor.type_of(modes)?);
    Some([Wrap::Repeat, Wrap::Mirror].into_iter().zip(wrapped).fold(uv, |uv, (mode, wrapped)| {
        let compared = [modes, editor.constant(ty, mode as u32)];
        let is_mode = editor.emit(Op::IEqual, flags, &compared);
        editor.emit(Op::Select, pair, &[is_mode, wrapped, uv])
    }))
}
