//! Finds a resource that is read before the pass that writes it.
//!
//! Reading the clear value can be meant, as in the first round of a solver. It is a slip if nothing reads the result.

use framewright_schema::{Code, Diagnostic};
use rustc_hash::FxHashMap;

use super::turns::{Frame, Instance, Turn, turns};
use crate::{
    lower::commands::Commands,
    pass::{Effect, PassList},
};

#[derive(Clone, Copy)]
enum Fate<'a> {
    Read(Turn<'a>),
    ReadThenWritten(Turn<'a>, Turn<'a>),
    Fine,
}

pub(crate) fn early_reads(frame: Frame<'_>, commands: &Commands) -> Vec<Diagnostic> {
    let mut fates = FxHashMap::<Instance, Fate<'_>>::default();
    for turn in turns(frame, commands) {
        for access in turn.list.accesses(turn.form, frame.assets) {
            let (instance, only_reads) = (turn.instance(&access), access.effect == Effect::Reads);
            let fate = match (fates.get(&instance).copied(), only_reads) {
                _ if access.view.previous => Fate::Fine,
                (None, true) => Fate::Read(turn),
                (Some(Fate::Read(reader)), false) if reader.id != turn.id => Fate::ReadThenWritten(reader, turn),
                (Some(same @ Fate::Read(_)), true) | (Some(same @ Fate::ReadThenWritten(..)), false) => same,
                _ => Fate::Fine,
            };
            fates.insert(instance, fate);
        }
    }

    let keys = frame.cameras.states.iter().map(|camera| Some(camera.key)).chain([None]);
    let resources = frame.passes.lists().flat_map(PassList::resources).filter(|it| !it.persistent && !it.readback);
    let warnings = resources.filter_map(|resource| {
        let (reader, writer) = keys.clone().find_map(|camera| match fates.get(&(resource.id, camera))? {
            Fate::ReadThenWritten(reader, writer) => Some((reader, writer)),
            _ => None,
        })?;
        let message = format!(
            "pass `{}` reads `{}` before pass `{}` writes it, and so sees only its clear value; give the writer an \
             earlier place, or read last frame's with `history = true` and `previous = true`",
            reader.list.name(reader.pass),
            resource.name,
            writer.list.name(writer.pass),
        );
        Some(Diagnostic::new(Code::ReadBeforeWrite, message).at(reader.list.location(reader.form)))
    });
    warnings.collect()
}
