//! What changed between two dumps.

use std::fmt;

use rustc_hash::FxHashMap;

use super::{Dump, Origin, Pass, Range, Resource, Section, State, Step, StepKind, format_bytes, reasons::printable};

/// The part of a frame that a change is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    /// Cameras, passes and render passes.
    Passes,
    /// Barriers, clears, copies, segments and their waits.
    Barriers,
    /// Resources and heaps.
    Memory,
    /// Errors and warnings.
    Diagnostics,
}

/// One difference.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    /// What it is about.
    pub topic: Topic,
    /// One line, which starts with `+` for something new, `-` for something gone or `~` for something changed.
    pub text: String,
}

/// The differences between two dumps, by topic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diff {
    /// Each difference.
    pub changes: Vec<Change>,
}

impl Diff {
    /// Whether the two frames are the same.
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }
}

impl fmt::Display for Diff {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for changes in self.changes.chunk_by(|a, b| a.topic == b.topic) {
            writeln!(formatter, "{:?}", changes[0].topic)?;
            changes.iter().try_for_each(|change| writeln!(formatter, "  {}", change.text))?;
        }
        Ok(())
    }
}

/// Compares passes, barriers, segments, memory and diagnostics. Timings, the device, reasons and source lines do not count.
///
/// Things are matched by name, and those of one name by their order.
pub fn diff(before: &Dump, after: &Dump) -> Diff {
    Diff { changes: compare(before, after).into_iter().map(|(change, _)| change).collect() }
}

/// A change as a row of a table.
#[derive(serde::Serialize)]
pub(super) struct Row {
    topic: String,
    subject: String,
    /// What about it has changed. It is empty for what is new or gone.
    fact: &'static str,
    /// Before and after, where it exists: its value, and what the viewer calls it.
    sides: [Option<(String, String)>; 2],
}

pub(super) fn compare(before: &Dump, after: &Dump) -> Vec<(Change, Row)> {
    let [before, after] = [before, after].map(|dump| Lister::list(dump).entries);
    let [in_before, in_after] =
        [&before, &after].map(|entries| entries.iter().map(|entry| (entry.key(), entry)).collect::<FxHashMap<_, _>>());
    let mut changes = Vec::new();
    let mut note = |entry: &Entry, sign: char, detail: String, fact, sides: [Option<(&Entry, &str)>; 2]| {
        let sides = sides.map(|side| side.map(|(entry, value)| (value.into(), entry.item.clone())));
        let row = Row { topic: format!("{:?}", entry.topic), subject: entry.to_string(), fact, sides };
        changes.push((Change { topic: entry.topic, text: printable(&format!("{sign} {entry}{detail}")) }, row));
    };

    for gone in before.iter().filter(|entry| !in_after.contains_key(&entry.key())) {
        note(gone, '-', gone.summary(), "", [Some((gone, gone.first_fact())), None]);
    }
    for entry in &after {
        let Some(&old) = in_before.get(&entry.key()) else {
            note(entry, '+', entry.summary(), "", [None, Some((entry, entry.first_fact()))]);
            continue;
        };
        for (label, now) in &entry.facts {
            // A fact that only one side knows, such as a measured count, is no change.
            if let Some((_, was)) = old.facts.iter().find(|(other, was)| other == label && was != now) {
                note(entry, '~', format!(": {label} {was} → {now}"), label, [Some((old, was)), Some((entry, now))]);
            }
        }
    }

    let runs_in_both =
        |entry: &&Entry| [&in_before, &in_after].iter().all(|all| all.get(&entry.key()).is_some_and(|it| it.runs));
    let places: FxHashMap<_, _> = before.iter().filter(runs_in_both).map(Entry::key).zip(0..).collect();
    let order: Vec<_> = after.iter().filter(runs_in_both).collect();
    for pair in order.windows(2).filter(|pair| places[&pair[0].key()] > places[&pair[1].key()]) {
        let [was, now] = ["after", "before"].map(|word| format!("{word} {}", pair[1]));
        let sides = [Some((in_before[&pair[0].key()], &*was)), Some((pair[0], &*now))];
        note(pair[0], '~', format!(": now runs {now}"), "order", sides);
    }
    changes.sort_by_key(|(change, _)| change.topic);
    changes
}

/// Something in a dump, and what is true of it.
struct Entry {
    topic: Topic,
    subject: String,
    /// How many earlier entries have the same subject.
    repeat: usize,
    facts: Vec<(&'static str, String)>,
    /// Whether it is a pass that runs, so that its order matters.
    runs: bool,
    /// Such as `pass:3`, if the viewer can select it.
    item: String,
}

impl Entry {
    fn key(&self) -> (&str, usize) {
        (&self.subject, self.repeat)
    }

    fn first_fact(&self) -> &str {
        self.facts.first().map_or("", |(_, value)| value)
    }

    fn summary(&self) -> String {
        self.facts.first().map_or_else(String::new, |(_, value)| format!(": {value}"))
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.subject)?;
        if self.repeat > 0 { write!(formatter, " (number {})", self.repeat + 1) } else { Ok(()) }
    }
}

struct Lister<'a> {
    dump: &'a Dump,
    resources: FxHashMap<u32, &'a Resource>,
    repeats: FxHashMap<String, usize>,
    entries: Vec<Entry>,
}

impl<'a> Lister<'a> {
    fn list(dump: &'a Dump) -> Self {
        let resources = dump.resources().map(|resource| (resource.id, resource)).collect();
        let mut lister = Self { dump, resources, repeats: FxHashMap::default(), entries: Vec::new() };
        let sizes = if dump.estimated { "estimated" } else { "from a driver" };
        let totals = vec![("transient memory", bytes(dump.transient_bytes)), ("sizes", sizes.into())];
        lister.add(Topic::Memory, "the frame".into(), totals);

        let mut subjects = FxHashMap::default();
        for section in dump.sections() {
            lister.section(section, &mut subjects);
        }
        lister.steps(&subjects);
        lister.segments(&subjects);
        for message in &dump.diagnostics {
            let file = message.file.as_ref().map_or_else(String::new, |file| format!(" in {file}"));
            let subject = format!("{}[{}]{file}: {}", message.severity, message.code, message.message);
            lister.add(Topic::Diagnostics, subject, Vec::new());
        }
        lister
    }

    fn add(&mut self, topic: Topic, subject: String, facts: Vec<(&'static str, String)>) -> &mut Entry {
        let count = self.repeats.entry(subject.clone()).or_default();
        let repeat = std::mem::replace(count, *count + 1);
        self.entries.push_mut(Entry { topic, subject, repeat, facts, runs: false, item: String::new() })
    }

    /// Lists a section, and notes what each of its passes is called.
    fn section(&mut self, section: &Section, subjects: &mut FxHashMap<u32, String>) {
        let mut place = String::new();
        if let Some([width, height]) = section.size {
            self.add(Topic::Passes, format!("camera `{}`", section.name), vec![("size", format!("{width}×{height}"))]);
            place = format!(" for `{}`", section.name);
        }
        let mut open = None;
        for pass in &section.passes {
            let owner = pass.feature.as_ref().map_or_else(String::new, |feature| format!(" of {feature}"));
            let mut facts = pass_facts(pass);
            if let Some(index) = pass.render_pass {
                facts.push(("render pass", self.render_pass(index, open.replace(index) == Some(index))));
            }
            let entry = self.add(Topic::Passes, format!("pass `{}`{owner}{place}", pass.name), facts);
            (entry.runs, entry.item) = (pass.step.is_some(), format!("pass:{}", pass.id));
            subjects.insert(pass.id, entry.to_string());
        }
        for resource in &section.resources {
            let memory = match (resource.heap, resource.offset) {
                (Some(heap), Some(offset)) => format!("heap {heap} at {offset}"),
                _ if resource.imported => "imported".into(),
                _ => "none".into(),
            };
            let facts =
                vec![("size", bytes(resource.bytes)), ("type", resource.extent.to_string()), ("memory", memory)];
            self.add(Topic::Memory, format!("{}{place}", self.resource(resource.id)), facts).item =
                format!("resource:{}", resource.id);
        }
    }

    fn render_pass(&self, index: u32, continued: bool) -> String {
        let Some(render_pass) = self.dump.render_passes.get(index as usize).filter(|_| !continued) else {
            return "merged".into();
        };
        let operations = render_pass.attachments.iter().map(|each| format!("{}/{}", each.load, each.store));
        let recorded = if render_pass.secondary { "secondary" } else { "new" };
        format!("{recorded} ({})", operations.collect::<Vec<_>>().join(", "))
    }

    fn resource(&self, id: u32) -> String {
        self.resources.get(&id).map_or_else(String::new, |resource| match resource.origin {
            Origin::Declared => format!("`{}`", resource.name),
            origin => format!("`{}` ({origin})", resource.name),
        })
    }

    fn steps(&mut self, subjects: &FxHashMap<u32, String>) {
        for (index, step) in self.dump.steps.iter().enumerate() {
            let next = next_pass(Some(step), subjects);
            for barrier in &step.barriers {
                let Range { mip, mips, layer, layers } = barrier.range;
                let facts = vec![
                    ("hazard", barrier.hazard.to_string()),
                    ("range", format!("{mips} mips from {mip}, {layers} layers from {layer}")),
                    ("source", state(&barrier.src)),
                    ("destination", state(&barrier.dst)),
                    ("queues", barrier.queues.map_or("none".into(), |[from, to]| format!("{from} to {to}"))),
                ];
                self.add(
                    Topic::Barriers,
                    format!("barrier on {} before {next}", self.resource(barrier.resource)),
                    facts,
                );
            }
            match (step.kind, step.resources.first()) {
                (StepKind::Clear | StepKind::Copy, Some(&resource)) => {
                    let subject = format!("{} of {} before {next}", step.kind, self.resource(resource));
                    self.add(Topic::Barriers, subject, Vec::new()).item = format!("step:{index}");
                }
                (StepKind::FullBarrier, _) => _ = self.add(Topic::Barriers, "full barrier".into(), Vec::new()),
                (StepKind::LocalBarrier, _) => {
                    _ = self.add(Topic::Barriers, format!("local barrier before {next}"), Vec::new())
                }
                _ => {}
            }
        }
    }

    /// Segments are named by where they start, so that a new one does not renumber the rest. The first is no news.
    fn segments(&mut self, subjects: &FxHashMap<u32, String>) {
        let mut names = vec!["the first segment".to_owned()];
        let mut start = self.dump.segments.first().map_or(0, |first| first.steps.len());
        for segment in self.dump.segments.iter().skip(1) {
            let waits: Vec<_> = segment.waits.iter().filter_map(|&other| names.get(other as usize).cloned()).collect();
            let waits = if waits.is_empty() { "nothing".into() } else { waits.join(" and ") };
            let subject =
                format!("{} segment before {}", segment.queue, next_pass(self.dump.steps.get(start), subjects));
            let entry = self.add(Topic::Barriers, subject, vec![("order", format!("waits for {waits}"))]);
            names.push(format!("the {entry}"));
            start += segment.steps.len();
        }
    }
}

fn next_pass<'a>(step: Option<&Step>, subjects: &'a FxHashMap<u32, String>) -> &'a str {
    step.and_then(|step| subjects.get(&step.pass?)).map_or("the end of the frame", String::as_str)
}

fn pass_facts(pass: &Pass) -> Vec<(&'static str, String)> {
    let names = |names: &[String]| {
        let mut names = names.to_vec();
        names.sort_unstable();
        format!("[{}]", names.join(", "))
    };
    let mut facts = vec![
        ("status", pass.status.to_string()),
        ("kind", pass.kind.clone()),
        ("reads", names(&pass.reads)),
        ("writes", names(&pass.writes)),
    ];
    facts.extend(pass.queue.map(|queue| ("queue", queue.to_string())));
    facts.extend(pass.phase.map(|phase| ("phase", phase.to_string())));
    facts.extend(pass.scissor.map(|[x, y, width, height]| ("scissor", format!("{width}×{height} at {x}, {y}"))));
    facts.extend(pass.shaded.filter(|_| pass.step.is_some()).map(|shaded| ("shaded", shaded.to_string())));
    facts
}

/// The exact count keeps a small change from reading as none.
fn bytes(count: u64) -> String {
    if count < 1024 { format_bytes(count) } else { format!("{} ({count})", format_bytes(count)) }
}

fn state(state: &State) -> String {
    format!("[{}; {}; {}]", state.stages, state.access, state.layout)
}
