//! Links the fragment shaders of several passes into one, which runs them in turn for its pixel.
//!
//! Each keeps its own code, uniforms and textures. The output of all but the last becomes a private variable, and a
//! later one's load of that target at its own pixel becomes a read of that variable. Such a texture stays in the
//! layout, with nothing read from it.

use rspirv::{
    binary::Assemble,
    dr::{Instruction, Module, Operand, load_words},
    spirv::{BuiltIn, Decoration, Op, StorageClass, Word},
};
use rustc_hash::FxHashMap;

use super::{
    edit::{Editor, id, refs},
    places::Places,
};
use crate::shader::{Binding, Program};

/// Where one binding of a fused pass gets what it reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Wire {
    /// Its number in the fused program. Passes may share one.
    pub binding: u8,
    /// The earlier pass of the run whose result it reads, in place of a texture.
    pub source: Option<u8>,
}

/// One pass of a run.
#[derive(Clone, Copy)]
pub struct Link<'a> {
    /// Its [pinned](super::Pins) variant.
    pub program: &'a Program,
    /// One for each of its bindings.
    pub wires: &'a [Wire],
    /// How many components its target has.
    pub components: u32,
}

/// What the merged module has of one pass.
struct Part {
    entry: Word,
    output: Word,
}

#[derive(Default)]
struct Merger {
    module: Module,
    /// What the modules share, by its words without the result: types, constants, inputs and the one import.
    shared: FxHashMap<Vec<Word>, Word>,
    parts: Vec<Part>,
    /// Each load that reads an earlier pass.
    taken: FxHashMap<Word, Taken>,
}

#[derive(Clone, Copy)]
struct Taken {
    source: usize,
    /// It is stored in the output as it is, as an old pixel is that is [passed through](super::in_place).
    is_only_moved: bool,
}

/// One program that does the work of all these post-process programs.
pub fn fuse(links: &[Link]) -> Option<Program> {
    let mut merger = Merger::default();
    for (index, link) in links.iter().enumerate() {
        merger.add(load_words(link.program.fragment.as_ref()?).ok()?, link, index + 1 == links.len())?;
    }
    let Merger { mut module, parts, taken, .. } = merger;
    let variables = module.types_global_values.iter().filter(|it| it.class.opcode == Op::Variable);
    let interface: Vec<Word> = variables.filter_map(|variable| variable.result_id).collect();
    module.entry_points.first_mut()?.operands.splice(3.., refs(&interface));

    let editor = &mut Editor::new(&mut module);
    editor.rewrite(|editor, fetch| {
        let Taken { source, is_only_moved } = *taken.get(&fetch.result_id?)?;
        let (written, float) = (editor.load(parts[source].output)?, editor.float());
        let mut texel = editor.split(written);
        texel.truncate(links[source].components as usize);
        let missing = [0.0_f32, 0.0, 0.0, 1.0].map(|value| editor.constant(float, value.to_bits()));
        texel.extend(&missing[texel.len()..]);
        let texel = if is_only_moved { texel } else { hide(editor, &texel)? };
        *fetch = Instruction::new(Op::CompositeConstruct, fetch.result_type, fetch.result_id, refs(&texel));
        Some(())
    });
    let calls: Vec<_> = parts.split_last()?.1.iter().map(|part| editor.call(part.entry)).collect();
    editor.start_with(calls)?;

    let all = links.iter().flat_map(|link| link.program.bindings.iter().zip(link.wires));
    let mut bindings: Vec<Binding> = all.map(|(own, wire)| Binding { binding: wire.binding.into(), ..*own }).collect();
    bindings.sort_by_key(|binding| binding.binding);
    bindings.dedup_by_key(|binding| binding.binding);
    Some(Program { fragment: Some(module.assemble()), bindings, ..links.last()?.program.clone() })
}

impl Merger {
    fn add(&mut self, mut own: Module, link: &Link, is_last: bool) -> Option<()> {
        let editor = Editor::new(&mut own);
        let (places, output) = (Places::new(&editor, true), editor.output(0));
        let offset = self.module.header.as_ref().map_or(0, |header| header.bound);
        let instructions = || editor.module.all_inst_iter();
        for fetch in instructions().filter(|it| it.class.opcode == Op::ImageFetch) {
            let source = places.binding(fetch).and_then(|binding| link.wires.get(binding as usize)?.source);
            let Some((source, texel)) = source.zip(fetch.result_id) else { continue };
            let mut users = instructions().filter(|it| it.operands.contains(&Operand::IdRef(texel)));
            let is_only_moved = users.all(|it| it.class.opcode == Op::Store && id(it, 0) == output);
            self.taken.insert(texel + offset, Taken { source: source.into(), is_only_moved });
        }
        let output = if is_last { 0 } else { make_private(editor, output?)? };
        for annotation in &mut own.annotations {
            if let [_, Operand::Decoration(Decoration::Binding), Operand::LiteralBit32(binding)] =
                &mut annotation.operands[..]
            {
                *binding = link.wires.get(*binding as usize)?.binding.into();
            }
        }

        let names = self.share(&mut own, offset);
        let name = |old: Word| names.get(&old).copied().unwrap_or(old + offset);
        own.all_inst_iter_mut().for_each(|instruction| rename(instruction, name));
        self.parts.push(Part { entry: id(own.entry_points.first()?, 1)?, output: name(output) });
        let module = &mut self.module;
        for (all, more) in [(&mut module.capabilities, own.capabilities), (&mut module.extensions, own.extensions)] {
            let new: Vec<_> = more.into_iter().filter(|it| !all.contains(it)).collect();
            all.extend(new);
        }
        module.ext_inst_imports.append(&mut own.ext_inst_imports);
        module.annotations.append(&mut own.annotations);
        module.types_global_values.append(&mut own.types_global_values);
        module.functions.append(&mut own.functions);
        (module.entry_points, module.execution_modes) = (own.entry_points, own.execution_modes);
        (module.header, module.memory_model) = (own.header, own.memory_model);
        module.header.as_mut()?.bound += offset;
        Some(())
    }

    /// Takes out of `own` what an earlier module has too, as SPIR-V forbids some repeats. It gives their ids there.
    fn share(&mut self, own: &mut Module, offset: Word) -> FxHashMap<Word, Word> {
        let mut decorations = FxHashMap::<Word, Vec<Word>>::default();
        for annotation in &own.annotations {
            let words = Instruction { operands: annotation.operands[1..].to_vec(), ..annotation.clone() }.assemble();
            decorations.entry(id(annotation, 0).unwrap_or(0)).or_default().extend(words);
        }
        let mut names = FxHashMap::<Word, Word>::default();
        for list in [&mut own.ext_inst_imports, &mut own.types_global_values] {
            list.retain(|instruction| {
                let Some(old) = instruction.result_id else { return true };
                let is_variable = instruction.class.opcode == Op::Variable;
                if is_variable && instruction.operands[0] != StorageClass::Input.into() {
                    return true;
                }
                let mut key = Instruction { result_id: None, ..instruction.clone() };
                rename(&mut key, |old| names.get(&old).copied().unwrap_or(old + offset));
                let key = [key.assemble(), decorations.remove(&old).unwrap_or_default()].concat();
                let first = *self.shared.entry(key).or_insert(old + offset);
                let is_new = first >= offset;
                names.extend((!is_new).then_some((old, first)));
                is_new
            });
        }
        own.annotations.retain(|annotation| id(annotation, 0).is_none_or(|target| !names.contains_key(&target)));
        names
    }
}

/// The same floats, with nothing about them that a driver could know, as if they had been loaded. It would otherwise work
/// out what follows from a constant or a uniform in some other way, and so with other rounding.
fn hide(editor: &mut Editor, floats: &[Word]) -> Option<Vec<Word>> {
    let (position, unsigned, float) = (editor.built_in(BuiltIn::FragCoord)?, editor.unsigned(), editor.float());
    let (x, sign) = (editor.component(position, 0)?, editor.constant(unsigned, 31));
    let x = editor.as_unsigned(x);
    let zero = editor.emit(Op::ShiftRightLogical, unsigned, &[x, sign]);
    let hidden = floats.iter().map(|&value| {
        let bits = editor.as_unsigned(value);
        let bits = editor.emit(Op::BitwiseXor, unsigned, &[bits, zero]);
        editor.emit(Op::Bitcast, float, &[bits])
    });
    Some(hidden.collect())
}

/// Replaces an output with a variable that later functions can read, and gives that.
fn make_private(mut editor: Editor, output: Word) -> Option<Word> {
    let private = editor.variable(StorageClass::Private, editor.pointee(output)?.1, None);
    let module = editor.module;
    module.types_global_values.retain(|it| it.result_id != Some(output));
    module.annotations.retain(|it| id(it, 0) != Some(output));
    module.all_inst_iter_mut().for_each(|it| rename(it, |old| if old == output { private } else { old }));
    Some(private)
}

fn rename(instruction: &mut Instruction, name: impl Fn(Word) -> Word) {
    let operands = instruction.operands.iter_mut().filter_map(Operand::id_ref_any_mut);
    for word in operands.chain(&mut instruction.result_id).chain(&mut instruction.result_type) {
        *word = name(*word);
    }
}
