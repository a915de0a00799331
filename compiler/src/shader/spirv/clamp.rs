//! Sends a stray coordinate or index to the nearest one that exists.
//!
//! naga's own guard is an unsigned minimum, which takes −1 to the far end. So it writes texel loads with no guard, and
//! they get one here, while its guards on indices get a lower bound.

use rspirv::{
    dr::{Instruction, Operand},
    spirv::{Capability, GlslStd450Op as Math, ImageOperands, Op, Word},
};

use super::edit::{Editor, id, refs};

pub fn apply(editor: &mut Editor) {
    editor.rewrite(|editor, instruction| match instruction.class.opcode {
        Op::ImageFetch | Op::ImageRead => clamp_load(editor, instruction),
        Op::ImageQuerySizeLod => clamp_size_query(editor, instruction),
        Op::ExtInst if instruction.operands[1] == Operand::LiteralExtInstInteger(Math::UMin as u32) => {
            // An author's `min` of signed numbers is an `SMin`, so this is one of naga's guards.
            let index = id(instruction, 2)?;
            let ty = editor.type_of(index).filter(|&ty| editor.is_signed(ty))?;
            let zero = editor.constant(ty, 0);
            instruction.operands[2] = Operand::IdRef(editor.math(Math::SMax, ty, &[index, zero]));
            Some(())
        }
        Op::ExtInst if instruction.operands[1] == Operand::LiteralExtInstInteger(Math::SClamp as u32) => {
            retype_signed_clamp(editor, instruction)
        }
        _ => None,
    });
}

/// In `pack4xI8Clamp` naga gives a signed clamp an unsigned type, which SwiftShader then folds as an unsigned clamp.
fn retype_signed_clamp(editor: &mut Editor, clamp: &mut Instruction) -> Option<()> {
    clamp.result_type.filter(|&ty| !editor.is_signed(ty))?;
    let (low, high) = (id(clamp, 3)?, id(clamp, 4)?);
    let signed = editor.type_of(low)?;
    let value = editor.emit(Op::Bitcast, signed, &[id(clamp, 2)?]);
    let clamped = editor.math(Math::SClamp, signed, &[value, low, high]);
    *clamp = Instruction::new(Op::Bitcast, clamp.result_type, clamp.result_id, refs(&[clamped]));
    Some(())
}

pub fn clamp_load(editor: &mut Editor, load: &mut Instruction) -> Option<()> {
    editor.require(Capability::ImageQuery);
    let (image, coordinates) = (id(load, 0)?, id(load, 1)?);
    let ty = editor.type_of(coordinates)?;
    let size = if load.operands.get(2) == Some(&Operand::ImageOperands(ImageOperands::LOD)) {
        let mip = clamp_to_count(editor, Op::ImageQueryLevels, image, id(load, 3)?)?;
        load.operands[3] = Operand::IdRef(mip);
        mip_size(editor, image, ty, mip)?
    } else {
        if let Some(sample) = id(load, 3) {
            load.operands[3] = Operand::IdRef(clamp_to_count(editor, Op::ImageQuerySamples, image, sample)?);
        }
        editor.emit(Op::ImageQuerySize, ty, &[image])
    };
    let coordinates = convert_layer(editor, image, coordinates).unwrap_or(coordinates);
    load.operands[1] = Operand::IdRef(clamp(editor, ty, coordinates, size));
    Some(())
}

fn clamp_size_query(editor: &mut Editor, query: &mut Instruction) -> Option<()> {
    let (image, mip) = (id(query, 0)?, id(query, 1).filter(|&mip| editor.bits(mip) != Some(0))?);
    let mip = clamp_to_count(editor, Op::ImageQueryLevels, image, mip)?;
    let size = mip_size(editor, image, query.result_type?, mip)?;
    *query = Instruction::new(Op::CopyObject, query.result_type, query.result_id, refs(&[size]));
    Some(())
}

/// `value`, kept from 0 to `count` − 1.
fn clamp(editor: &mut Editor, ty: Word, value: Word, count: Word) -> Word {
    let [zero, one] = [0, 1].map(|bits| editor.constant(ty, bits));
    let last = editor.emit(Op::ISub, ty, &[count, one]);
    if editor.is_signed(ty) {
        editor.math(Math::SClamp, ty, &[value, zero, last])
    } else {
        editor.math(Math::UMin, ty, &[value, last])
    }
}

/// A mip or a sample, kept below the count that `query` gives. Every image has the first.
fn clamp_to_count(editor: &mut Editor, query: Op, image: Word, index: Word) -> Option<Word> {
    if editor.bits(index) == Some(0) {
        return Some(index);
    }
    let ty = editor.type_of(index)?;
    let count = editor.emit(query, ty, &[image]);
    Some(clamp(editor, ty, index, count))
}

/// Halves the size of mip 0, because lavapipe answers a query about another mip once for several pixels.
fn mip_size(editor: &mut Editor, image: Word, ty: Word, mip: Word) -> Option<Word> {
    let (component, count) = editor.components(ty);
    let zero = editor.constant(component, 0);
    let whole = editor.emit(Op::ImageQuerySizeLod, ty, &[image, zero]);
    if editor.bits(mip) == Some(0) {
        return Some(whole);
    }
    let mip = if editor.type_of(mip)? == component { mip } else { editor.emit(Op::Bitcast, component, &[mip]) };
    let mut shifts = vec![mip; count as usize];
    if is_arrayed(editor, image)? {
        *shifts.last_mut()? = zero;
    }
    let shifts = if count == 1 { mip } else { editor.emit(Op::CompositeConstruct, ty, &shifts) };
    let (halved, one) = (editor.emit(Op::ShiftRightLogical, ty, &[whole, shifts]), editor.constant(ty, 1));
    Some(editor.math(Math::UMax, ty, &[halved, one]))
}

fn is_arrayed(editor: &Editor, image: Word) -> Option<bool> {
    Some(editor.definition(editor.type_of(image)?)?.operands.get(3)? == &Operand::LiteralBit32(1))
}

/// naga casts a layer to the type of the coordinates beside it. This keeps it on its own side of the array.
fn convert_layer(editor: &mut Editor, image: Word, coordinates: Word) -> Option<Word> {
    let joined =
        editor.made_by(Op::CompositeConstruct, coordinates).filter(|_| is_arrayed(editor, image) == Some(true))?;
    let (ty, texel, cast) = (joined.result_type?, id(joined, 0)?, editor.made_by(Op::Bitcast, id(joined, 1)?)?);
    let (cast_type, layer) = (cast.result_type?, id(cast, 0)?);
    let own_type = editor.type_of(layer).filter(|&ty| editor.made_by(Op::TypeInt, ty).is_some())?;
    let (function, limit) = if editor.is_signed(own_type) { (Math::SMax, 0) } else { (Math::UMin, u32::MAX >> 1) };
    let limit = editor.constant(own_type, limit);
    let layer = editor.math(function, own_type, &[layer, limit]);
    let layer = editor.emit(Op::Bitcast, cast_type, &[layer]);
    Some(editor.emit(Op::CompositeConstruct, ty, &[texel, layer]))
}
