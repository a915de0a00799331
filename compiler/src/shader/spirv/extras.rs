//! What a pass can ask of any shader without its author's help: a clip plane, and images that are only partly drawn.
//!
//! Both take values that change from frame to frame, so the shader gets one more uniform, after its own bindings. It is
//! an array of four-word rows: the plane, and then a row for each binding.

use framewright_schema::{Filter, Wrap};
use glam::Vec4;
use rspirv::{
    dr::Operand,
    spirv::{Decoration, Op, StorageClass, Word},
};

use super::edit::{Editor, refs, statement};
use crate::shader::{MAX_BINDINGS, Program, Stages};

/// What [`Program::with_extras`] adds. By default, nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Extras {
    /// A bit for each binding whose picture fills only the top left of its image. The shader sees just that part.
    pub scaled: u32,
    /// Whether any of those has several mips.
    pub has_mips: bool,
    /// Whether any is sampled with another `wrap` than `clamp`.
    pub wraps: bool,
    /// Whether what lies behind a plane is cut off.
    pub clips: bool,
}

impl Extras {
    /// Whether it leaves a program as it is.
    pub fn is_empty(self) -> bool {
        self.scaled == 0 && !self.clips
    }

    /// The stages that can read the uniform.
    pub fn stages(program: &Program) -> Stages {
        if program.compute.is_some() { Stages::COMPUTE } else { Stages::VERTEX | Stages::FRAGMENT }
    }

    pub(super) fn rows(self) -> u32 {
        1 + (u32::BITS - self.scaled.leading_zeros())
    }
}

/// The values of one pass's [`Extras`], for one camera.
pub struct ExtrasUniform([[u32; 4]; 1 + MAX_BINDINGS]);

impl ExtrasUniform {
    /// Keeps what is on the positive side of a plane, which is given in clip space.
    pub fn new(plane: Vec4) -> Self {
        let mut rows = [[0; 4]; _];
        rows[0] = plane.to_array().map(f32::to_bits);
        Self(rows)
    }

    /// Says how much of a binding's first mip is drawn, and how it is sampled.
    pub fn set_area(&mut self, binding: u32, [width, height]: [u32; 2], wrap: Wrap, filter: Filter) {
        self.0[1 + binding as usize] = [width, height, wrap as u32, filter as u32];
    }

    /// The bytes to upload.
    pub fn as_bytes(&self, extras: Extras) -> &[u8] {
        bytemuck::cast_slice(&self.0[..extras.rows() as usize])
    }
}

/// The uniform's variable.
#[derive(Clone, Copy)]
pub(super) struct Rows(Word);

impl Rows {
    pub fn declare(editor: &mut Editor, binding: u32, count: u32) -> Self {
        let unsigned = editor.unsigned();
        let (row, count) = (editor.vector(unsigned, 4), editor.constant(unsigned, count));
        let array = own_type(editor, Op::TypeArray, &[row, count]);
        let block = own_type(editor, Op::TypeStruct, &[array]);
        let variable = editor.variable(StorageClass::Uniform, block, None);
        decorate(editor, array, &[Decoration::ArrayStride.into(), Operand::LiteralBit32(16)]);
        decorate(editor, block, &[Decoration::Block.into()]);
        let zero = Operand::LiteralBit32(0);
        let offset = vec![Operand::IdRef(block), zero.clone(), Decoration::Offset.into(), zero.clone()];
        editor.module.annotations.push(statement(Op::MemberDecorate, offset));
        decorate(editor, variable, &[Decoration::DescriptorSet.into(), zero]);
        decorate(editor, variable, &[Decoration::Binding.into(), Operand::LiteralBit32(binding)]);
        Self(variable)
    }

    /// One row, as four `u32`.
    pub fn load(self, editor: &mut Editor, index: u32) -> Word {
        let unsigned = editor.unsigned();
        let row = editor.vector(unsigned, 4);
        let pointer = editor.declare(Op::TypePointer, None, vec![StorageClass::Uniform.into(), Operand::IdRef(row)]);
        let path = [self.0, editor.constant(unsigned, 0), editor.constant(unsigned, index)];
        let place = editor.emit(Op::AccessChain, pointer, &path);
        editor.emit(Op::Load, row, &[place])
    }
}

/// A type that is not shared with the shader's own, which may be laid out otherwise.
pub(super) fn own_type(editor: &mut Editor, op: Op, operands: &[Word]) -> Word {
    let (ty, instruction) = editor.define(op, None, refs(operands));
    editor.module.types_global_values.push(instruction);
    ty
}

pub(super) fn decorate(editor: &mut Editor, target: Word, rest: &[Operand]) {
    editor.module.annotations.push(statement(Op::Decorate, [&[Operand::IdRef(target)], rest].concat()));
}
