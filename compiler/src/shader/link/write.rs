//! Writes out the declarations that a shader uses, under their linked names.

use std::{collections::VecDeque, ops::Range};

use framewright_schema::Diagnostic;
use rustc_hash::FxHashSet;

use super::{Generated, Item, Linked, Linker, MARK, Origin, ROOT};

/// A declaration, or the copy of it that reads last frame's uniforms.
type Instance = (Item, bool);

struct Writer<'l, 'a, 'r> {
    linker: &'l Linker<'a, 'r>,
    linked: Linked,
    queue: VecDeque<Instance>,
    queued: FxHashSet<Instance>,
}

impl Linker<'_, '_> {
    /// Adds generated code and writes out whatever it and the shader's own file use.
    ///
    /// Generated code reaches the author's names as `shader::name`. `previous::name` is a copy of that function, and
    /// of those it calls, which reads last frame's uniforms.
    pub fn link(&mut self, interface: Generated, entry_points: Generated) -> Result<Linked, Diagnostic> {
        let name = self.units[ROOT].file.name.clone();
        self.interface = Some(self.add(interface.into_file(&name)?, Vec::new())?);
        self.add(entry_points.into_file(&name)?, Vec::new())?;
        Ok(write(self))
    }
}

fn write(linker: &mut Linker) -> Linked {
    let mut writer = Writer { linker, linked: Linked::default(), queue: VecDeque::new(), queued: FxHashSet::default() };
    let mut wanted = Vec::new();
    for (unit, source) in linker.units.iter().enumerate() {
        let is_generated = matches!(source.file.origin, Origin::Generated(_));
        for (index, declaration) in source.declarations.iter().enumerate() {
            // WGSL wants directives first. Generated code is next, since any function may have to call its first.
            let rank = match source.file.token(declaration.keyword) {
                "enable" | "requires" | "diagnostic" => 0,
                _ if is_generated => 1,
                _ => 2,
            };
            // All of the shader's own file is checked. A library's unused functions may need slots that it lacks.
            if unit == ROOT || is_generated || declaration.name.is_none() {
                wanted.push((rank, Item { unit, declaration: index }));
            }
        }
    }
    wanted.sort_by_key(|&(rank, _)| rank);
    for (_, item) in wanted {
        writer.want(item, false);
    }
    while let Some(instance) = writer.queue.pop_front() {
        writer.declaration(instance);
    }
    let mut linked = writer.linked;
    linked.files = linker.units.drain(..).map(|unit| unit.file).collect();
    linked
}

impl Writer<'_, '_, '_> {
    /// Queues a declaration and gives its linked name.
    fn want(&mut self, item: Item, from_previous: bool) -> String {
        let unit = &self.linker.units[item.unit];
        let declaration = &unit.declarations[item.declaration];
        let name = declaration.name.map_or("", |name| unit.file.token(name));
        let previous = from_previous
            && match unit.file.token(declaration.keyword) {
                "fn" => true,
                "var" if unit.file.token(declaration.keyword + 2) == "private" => true,
                "var" => matches!(name, "camera" | "frame" | "material"),
                _ => false,
            };
        if self.queued.insert((item, previous)) {
            self.queue.push_back((item, previous));
        }
        Linked::name(name, item.unit, previous)
    }

    fn declaration(&mut self, (item, previous): Instance) {
        let linker = self.linker;
        let unit = &linker.units[item.unit];
        let (file, declaration) = (&unit.file, &unit.declarations[item.declaration]);
        let is_generated = matches!(file.origin, Origin::Generated(_));
        let mut copied = file.tokens[declaration.tokens.start].start;
        for used in &declaration.uses {
            let word = file.token(used.start);
            // Generated code means WGSL's own words, whatever the slots are called.
            let is_plain =
                is_generated && used.len() == 1 && declaration.name != Some(used.start) && !word.ends_with(MARK);
            let replacement = match linker.meaning(item.unit, used.start).filter(|_| !is_plain) {
                Some(target) => {
                    let name = self.want(target, previous || is_generated && word == "previous");
                    self.with_surface_defaults(name, target, item.unit, used)
                }
                // Such a word could be some declaration's linked name.
                None if word.contains(MARK) => format!("{word}{MARK}"),
                None => continue,
            };
            let start = file.tokens[used.start].start;
            self.linked.append(&file.text[copied..start], item.unit, copied);
            self.linked.append(&replacement, item.unit, start);
            copied = file.tokens[used.end - 1].end;
        }
        let end = file.tokens[declaration.tokens.end - 1].end;
        self.linked.append(&file.text[copied..end], item.unit, copied);
        self.linked.text.push('\n');
    }

    /// A zeroed `Surface` would be fully occluded and clear, so an author's starts from `blank_surface`. Its
    /// constructor may also leave out the anisotropy.
    fn with_surface_defaults(&mut self, name: String, target: Item, unit: usize, used: &Range<usize>) -> String {
        let linker = self.linker;
        let file = &linker.units[unit].file;
        let prelude = |name| linker.declared(linker.prelude?, name);
        if Some(target) != prelude("Surface") || !matches!(file.origin, Origin::Author) {
            return name;
        }
        let mut function = |name| prelude(name).map(|item| self.want(item, false)).unwrap_or_default();
        if file.token(used.end) == ";" && file.token(used.start.wrapping_sub(3)) == "var" {
            return format!("{name} = {}()", function("blank_surface"));
        }
        if file.token(used.end) != "(" {
            return name;
        }
        let (mut at, mut arguments) = (used.end + 1, 0);
        while !matches!(file.token(at), ")" | "") {
            arguments += usize::from(at == used.end + 1 || file.token(at - 1) == ",");
            at = file.skip_group(at);
        }
        match arguments {
            0 => function("blank_surface"),
            6 => function("isotropic_surface"),
            _ => name,
        }
    }
}
