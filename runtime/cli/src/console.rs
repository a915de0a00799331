//! Diagnostics, progress and the exit status.

use std::{
    collections::HashSet,
    fmt::Display,
    io::{self, IsTerminal, Write},
    process::ExitCode,
    time::Duration,
};

use framewright::{Renderer, schema::Diagnostic};
use framewright_scene::Finding;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use miette::{GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteDiagnostic, NamedSource, Severity};

use crate::failure::{Failure, Result};

/// A run that ends sooner shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(500);
/// A longer line is generated or minified, and showing it would bury the message.
const LONGEST_SHOWN_LINE: usize = 400;

pub struct Console {
    shown: HashSet<Diagnostic>,
    failed: bool,
    progress: ProgressBar,
}

impl Default for Console {
    fn default() -> Self {
        let progress = ProgressBar::hidden();
        if let Ok(style) = ProgressStyle::with_template("frame {pos}/{len} {wide_bar} {eta} left") {
            progress.set_style(style);
        }
        Self { shown: HashSet::new(), failed: false, progress }
    }
}

impl Console {
    /// Makes the exit status 1, though the command goes on.
    pub fn fail(&mut self) {
        self.failed = true;
    }

    /// Prints an error that has no place in a file, and fails the run.
    pub fn error(&mut self, message: impl Display) {
        self.fail();
        self.write_error(&format!("error: {message}\n"));
    }

    /// Prints a diagnostic unless it has been already. An error fails the run.
    pub fn show(&mut self, finding: Finding) {
        self.failed |= finding.diagnostic.is_error();
        if self.shown.insert(finding.diagnostic.clone()) {
            self.write_error(&render(finding));
        }
    }

    /// Shows the renderer's new diagnostics.
    pub fn catch_up(&mut self, renderer: &Renderer) {
        let assets = &renderer.runtime.assets;
        for diagnostic in assets.diagnostics.all() {
            if !self.shown.contains(diagnostic) {
                self.show(Finding::new(diagnostic.clone(), &assets.project));
            }
        }
    }

    /// Ends a run, and shows what the features' `teardown` and validation have to say about that.
    pub fn shut_down(&mut self, renderer: &mut Renderer) {
        renderer.shut_down();
        self.catch_up(renderer);
    }

    /// Like [`Console::catch_up`], for a project that changes. What was mended no longer fails the run, and is shown
    /// again if it comes back.
    pub fn follow(&mut self, findings: &[Finding]) {
        self.shown.retain(|shown| findings.iter().any(|finding| finding.diagnostic == *shown));
        self.failed = false;
        findings.iter().for_each(|finding| self.show(finding.clone()));
    }

    /// Prints a remark beside the diagnostics.
    pub fn note(&self, message: impl Display) {
        self.write_error(&format!("{message}\n"));
    }

    /// Starts a progress bar, and keeps scripts' `print` from writing over it.
    pub fn expect_frames(&mut self, renderer: &mut Renderer, frames: u64) {
        self.progress.set_length(frames);
        self.progress.reset();
        let progress = self.progress.clone();
        renderer.runtime.set_print(move |line| drop(progress.suspend(|| print(format_args!("{line}\n")))));
    }

    pub fn frame_drawn(&mut self, renderer: &Renderer) {
        self.catch_up(renderer);
        self.progress.inc(1);
        if Some(self.progress.position()) == self.progress.length() {
            self.progress.finish_and_clear();
        } else if self.progress.is_hidden() && self.progress.elapsed() > PATIENCE {
            self.progress.set_draw_target(ProgressDrawTarget::stderr());
        }
    }

    /// Prints why the command ended early, if it did, and gives the exit status.
    pub fn close(mut self, outcome: Result) -> ExitCode {
        self.progress.finish_and_clear();
        let Err(failure) = outcome else { return u8::from(self.failed).into() };
        let status = failure.exit_status();
        match failure {
            Failure::Project(finding) => self.show(*finding),
            Failure::Other(message) | Failure::Usage(message) | Failure::Device(message) => self.error(message),
        }
        status.into()
    }

    fn write_error(&self, text: &str) {
        // There is nowhere left to report a failure to write here.
        drop(self.progress.suspend(|| io::stderr().write_all(text.as_bytes())));
    }
}

/// Writes to standard output. A reader that has seen enough, such as `head`, is no failure.
pub fn print(text: impl Display) -> Result {
    match write!(io::stdout(), "{text}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::Other(format!("cannot print: {error}")))
        }
        _ => Ok(()),
    }
}

pub fn print_json(value: &impl serde::Serialize) -> Result {
    let json = serde_json::to_string_pretty(value).map_err(|error| Failure::Other(error.to_string()))?;
    print(format_args!("{json}\n"))
}

/// The diagnostic above its line of source, or on one line when there is none to show.
fn render(Finding { diagnostic, source }: Finding) -> String {
    let with_source = || {
        let (at, source) = diagnostic.location.as_ref().zip(source)?;
        let skipped = at.line.checked_sub(1)? as usize;
        let start: usize = source.split_inclusive('\n').take(skipped).map(str::len).sum();
        let line = source[start..].lines().next().filter(|line| line.len() <= LONGEST_SHOWN_LINE)?;
        let column = at.column.checked_sub(1).and_then(|column| line.char_indices().nth(column as usize));
        let span = match column {
            Some((offset, first)) => {
                let word = line[offset..].split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
                (start + offset, word.len().max(first.len_utf8()))
            }
            None => (start + line.len() - line.trim_start().len(), line.trim().len()),
        };
        // With no lines around it, miette shows the underlined word alone.
        let around = source.lines().skip(skipped.saturating_sub(1)).take(3).all(|it| it.len() <= LONGEST_SHOWN_LINE);
        let report = MietteDiagnostic::new(&diagnostic.message)
            .with_code(format!("{}[{}]", diagnostic.code.severity(), diagnostic.code))
            .with_severity(if diagnostic.is_error() { Severity::Error } else { Severity::Warning })
            .with_label(LabeledSpan::underline(span));
        let report = miette::Report::new(report).with_source_code(NamedSource::new(&*at.file, source));
        let theme = if io::stderr().is_terminal() { GraphicalTheme::default() } else { GraphicalTheme::none() };
        let handler = GraphicalReportHandler::new_themed(theme)
            .with_links(false)
            .with_wrap_lines(false)
            .with_context_lines(around.into());
        let mut text = String::new();
        handler.render_report(&mut text, report.as_ref()).ok().map(|()| text + "\n")
    };
    with_source().unwrap_or_else(|| format!("{diagnostic}\n"))
}
