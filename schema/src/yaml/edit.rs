//! Changes one entry of a YAML file and leaves the rest as typed.

use std::ops::Range;

use serde_saphyr::granit_parser::{Event, Parser, Span, StructureStyle};

/// A node's bytes. Those of a block collection end with its last value.
struct Node {
    bytes: Range<usize>,
    column: usize,
    /// A scalar's text.
    word: Option<String>,
    /// A mapping's style and its keys and values in turn.
    mapping: Option<(StructureStyle, Vec<Node>)>,
}

impl Node {
    fn parse<'a>(first: (Event<'a>, Span), events: &mut impl Iterator<Item = (Event<'a>, Span)>) -> Option<Self> {
        let (event, span) = first;
        let mut node = Self { bytes: span.byte_range()?, column: span.start.col(), word: None, mapping: None };
        match event {
            Event::Scalar { value, .. } => node.word = Some(value.into_owned()),
            Event::MappingStart { style, .. } => node.mapping = Some((style, node.children(style, events)?)),
            Event::SequenceStart { style, .. } => drop(node.children(style, events)?),
            _ => {}
        }
        Some(node)
    }

    fn children<'a>(
        &mut self,
        style: StructureStyle,
        events: &mut impl Iterator<Item = (Event<'a>, Span)>,
    ) -> Option<Vec<Self>> {
        let mut children: Vec<Self> = Vec::new();
        loop {
            match events.next()? {
                (Event::MappingEnd { .. } | Event::SequenceEnd { .. }, span) => {
                    let flow = style == StructureStyle::Flow;
                    self.bytes.end = if flow { span.end.byte_offset()? } else { children.last()?.bytes.end };
                    return Some(children);
                }
                next => children.push(Self::parse(next, events)?),
            }
        }
    }

    fn entry(&self, key: &str) -> Option<(&Self, &Self)> {
        let (_, children) = self.mapping.as_ref()?;
        children.chunks_exact(2).find(|pair| pair[0].word.as_deref() == Some(key)).map(|pair| (&pair[0], &pair[1]))
    }
}

/// `text` with `section.key` set to `value`, which is YAML on one line. `text` must have passed [`super::read`],
/// and the caller must read the result back, since aliases can tie the entry to others.
pub(crate) fn set(text: &str, section: &str, key: &str, value: &str) -> Option<String> {
    let body = text.strip_prefix('\u{feff}').unwrap_or(text);
    let mut events = Parser::new_from_str(body).map_while(Result::ok);
    let first = events.find(|(event, _)| matches!(event, Event::MappingStart { .. }))?;
    let root = Node::parse(first, &mut events)?;
    let whole_section = format!("{{ {key}: {value} }}");
    let (bytes, new) = match root.entry(section) {
        None => insert(body, &root, section, &whole_section)?,
        Some((_, entries)) if entries.mapping.is_some() => match entries.entry(key) {
            Some(old) => replace(body, old, value)?,
            None => insert(body, entries, key, value)?,
        },
        Some(old) => replace(body, old, &whole_section)?,
    };
    let (mut text, mark) = (text.to_owned(), text.len() - body.len());
    text.replace_range(bytes.start + mark..bytes.end + mark, &new);
    Some(text)
}

fn replace(text: &str, (key, old): (&Node, &Node), value: &str) -> Option<(Range<usize>, String)> {
    let after_colon = key.bytes.end + text.get(key.bytes.end..)?.find(':')? + 1;
    Some(if old.bytes.start <= after_colon || old.bytes.is_empty() {
        (after_colon..after_colon, format!(" {value}"))
    } else {
        (old.bytes.clone(), value.to_owned())
    })
}

fn insert(text: &str, mapping: &Node, key: &str, value: &str) -> Option<(Range<usize>, String)> {
    let (style, children) = mapping.mapping.as_ref()?;
    let (at, new) = match (style, children.last()) {
        (StructureStyle::Flow, None) => (mapping.bytes.end - 1, format!(" {key}: {value} ")),
        (StructureStyle::Flow, Some(last)) => (last.bytes.end, format!(", {key}: {value}")),
        _ => {
            let end = mapping.bytes.end;
            let line_end = text.get(end..)?.find(['\r', '\n']).map_or(text.len(), |length| end + length);
            let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
            (line_end, format!("{newline}{}{key}: {value}", " ".repeat(children.first()?.column)))
        }
    };
    Some((at..at, new))
}
