//! Adds [`Extras`] to a program.

use rspirv::{
    binary::Assemble,
    dr::{Operand, load_words},
    spirv::{BuiltIn, Capability, Decoration, ExecutionModel, Op, StorageClass},
};

use super::{
    edit::{Editor, id},
    extras::{Extras, Rows, decorate, own_type},
    scaled,
};
use crate::shader::Program;

impl Program {
    /// The same program with `extras`, whose uniform it takes at the first binding that it has not got.
    #[must_use]
    pub fn with_extras(mut self, extras: Extras) -> Self {
        let stages = [&mut self.vertex, &mut self.fragment, &mut self.compute];
        for code in stages.into_iter().flatten().filter(|_| !extras.is_empty()) {
            let Ok(mut module) = load_words(&*code) else { continue };
            let editor = &mut Editor::new(&mut module);
            let rows = Rows::declare(editor, self.bindings.len() as u32, extras.rows());
            if extras.clips && editor.stage() == Some(ExecutionModel::Vertex) {
                clip(editor, rows);
            }
            scaled::apply(editor, rows, extras);
            *code = module.assemble();
        }
        self
    }
}

/// Gives each vertex its distance from the plane. naga turns Y over only after it has stored the whole position.
fn clip(editor: &mut Editor, rows: Rows) {
    editor.require(Capability::ClipDistance);
    let (unsigned, float) = (editor.unsigned(), editor.declare(Op::TypeFloat, None, vec![Operand::LiteralBit32(32)]));
    let one = editor.constant(unsigned, 1);
    let list = own_type(editor, Op::TypeArray, &[float, one]);
    let distances = editor.variable(StorageClass::Output, list, None);
    decorate(editor, distances, &[Decoration::BuiltIn.into(), BuiltIn::ClipDistance.into()]);
    editor.rewrite(|editor, store| {
        id(store, 0).filter(|&to| store.class.opcode == Op::Store && editor.is_built_in(to, BuiltIn::Position))?;
        let (position, row) = (id(store, 1)?, rows.load(editor, 0));
        let plane = editor.emit(Op::Bitcast, editor.type_of(position)?, &[row]);
        let distance = editor.emit(Op::Dot, float, &[plane, position]);
        let all = editor.emit(Op::CompositeConstruct, list, &[distance]);
        editor.store(distances, all);
        Some(())
    });
}
