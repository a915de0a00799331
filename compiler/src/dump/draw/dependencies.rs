//! The graph that is drawn: passes, and the writes that they see.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use crate::dump::{Dump, Pass, Queue, Section, Status, StepKind};

/// A pass, or a run of alike ones such as decals, which would otherwise bury the rest of the frame.
pub(super) struct Node<'a> {
    /// Which of the given sections it is in.
    pub section: usize,
    /// Never empty.
    pub passes: Vec<&'a Pass>,
    /// The steps that copy what they read.
    pub copies: Vec<usize>,
}

pub(super) struct Edge<'a> {
    pub from: usize,
    /// Always above `from`.
    pub to: usize,
    pub resources: Vec<&'a str>,
}

pub(super) struct Dependencies<'a> {
    pub nodes: Vec<Node<'a>>,
    /// Sorted by `from`.
    pub edges: Vec<Edge<'a>>,
}

impl<'a> Dependencies<'a> {
    pub fn new(dump: &'a Dump, sections: &[&'a Section]) -> Self {
        let listed =
            sections.iter().enumerate().flat_map(|(index, each)| each.passes.iter().map(move |pass| (index, pass)));
        let mut passes: Vec<_> = listed.collect();
        passes.sort_by_key(|(_, pass)| pass.id);
        let likeness =
            |&(section, pass): &(usize, &'a Pass)| (section, &pass.name, &pass.feature, &pass.reads, &pass.writes);
        let copies = copies_by_reader(dump);
        let node = |run: &[(usize, &'a Pass)]| Node {
            section: run[0].0,
            passes: run.iter().map(|(_, pass)| *pass).collect(),
            copies: run.iter().filter_map(|(_, pass)| copies.get(&pass.id)).flatten().copied().collect(),
        };
        let nodes: Vec<_> = passes.chunk_by(|a, b| likeness(a) == likeness(b)).map(node).collect();

        let members =
            || nodes.iter().enumerate().flat_map(|(index, node)| node.passes.iter().map(move |pass| (index, *pass)));
        let node_of: FxHashMap<_, _> = members().map(|(index, pass)| (pass.id, index)).collect();
        let names: FxHashMap<_, _> = dump.resources().map(|resource| (resource.id, resource.name.as_str())).collect();
        let mut edges: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for (to, used) in members().flat_map(|(index, pass)| pass.uses.iter().map(move |used| (index, used))) {
            for &from in used.sees.iter().filter_map(|pass| node_of.get(pass)).filter(|&&from| from < to) {
                edges.entry((from, to)).or_default().extend(names.get(&used.resource));
            }
        }
        let edges = edges.into_iter().map(|((from, to), names)| Edge { from, to, resources: Vec::from_iter(names) });
        Self { nodes, edges: edges.collect() }
    }
}

/// The copy steps, by the `id` of the next pass to use their destination.
fn copies_by_reader(dump: &Dump) -> FxHashMap<u32, Vec<usize>> {
    let mut readers: FxHashMap<_, BTreeSet<_>> = FxHashMap::default();
    for (pass, step) in dump.passes().filter_map(|pass| Some((pass, pass.step? as usize))) {
        pass.uses.iter().for_each(|used| _ = readers.entry(used.resource).or_default().insert((step, pass.id)));
    }
    let mut copies: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (index, step) in dump.steps.iter().enumerate().filter(|(_, step)| step.kind == StepKind::Copy) {
        if let Some(&(_, pass)) = step.resources.last().and_then(|to| readers.get(to)?.range((index, 0)..).next()) {
            copies.entry(pass).or_default().push(index);
        }
    }
    copies
}

impl Node<'_> {
    /// The first of its passes that ran, or else its first.
    pub fn pass(&self) -> &Pass {
        self.passes.iter().find(|pass| pass.status == Status::Ran).unwrap_or(&self.passes[0])
    }

    pub fn failed(&self) -> bool {
        self.passes.iter().any(|pass| pass.status == Status::Failed)
    }

    /// How many copies it needs, in words, if it needs any.
    pub fn copies_text(&self) -> Option<String> {
        match self.copies.len() {
            0 => None,
            1 => Some("copy".into()),
            count => Some(format!("{count} copies")),
        }
    }

    pub fn ran(&self) -> bool {
        self.pass().status == Status::Ran
    }

    /// Its name, what it is, and what became of it.
    pub fn lines(&self) -> [String; 3] {
        let pass = self.pass();
        let time = self.passes.iter().filter_map(|pass| pass.gpu_ms).reduce(|sum, ms| sum + ms);
        // The feature comes last, since a long name is cut short.
        let mut facts = Vec::from_iter(time.map(|ms| format!("{ms:.2} ms")));
        facts.push(match (self.passes.iter().filter(|pass| pass.status == Status::Ran).count(), self.passes.len()) {
            (_, 1) => pass.kind.clone(),
            (ran, count) => format!("{ran} of {count} ran"),
        });
        if pass.queue.is_some_and(|queue| queue != Queue::Graphics) {
            facts.push("async".into());
        }
        facts.push(pass.feature.as_deref().unwrap_or("host").into());
        let times = if self.passes.len() > 1 { format!(" ×{}", self.passes.len()) } else { String::new() };
        let outcome = match pass.status {
            Status::Ran if pass.writes.is_empty() => String::new(),
            Status::Ran => format!("→ {}", pass.writes.join(", ")),
            skip => skip.to_string(),
        };
        [pass.name.clone() + &times, facts.join(" · "), outcome]
    }
}
