//! Where the reports of `check` and `compare` go: standard output, and the files that flags ask for.

use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args};

use super::Printer;
use crate::api;
use crate::check::report;
use crate::cli::input::Inputs;
use crate::cli::{Outcome, Stop};
use crate::error::{Error, Result};
use crate::extract::Target;
use crate::model::Task;

#[derive(Args)]
#[command(next_help_heading = "Output", group = ArgGroup::new("page").multiple(true))]
pub struct ReportFlags {
    /// Prints a line of JSON for each input
    #[arg(long)]
    json: bool,
    /// Puts the submission's text and the sources' context in the JSON
    #[arg(long)]
    include_text: bool,
    /// Writes the reports as one self-contained page
    #[arg(long, value_name = "OUT", group = "page")]
    html: Option<PathBuf>,
    /// Writes one submission with highlights and comments: its own file if that is a DOCX
    #[arg(long, value_name = "OUT", group = "page")]
    docx: Option<PathBuf>,
    /// Writes one submission's pages with highlights and a summary; other formats than PDF need LibreOffice
    #[arg(long, value_name = "OUT", group = "page")]
    pdf: Option<PathBuf>,
    /// Writes a summary with a row for each input
    #[arg(long, value_name = "OUT")]
    csv: Option<PathBuf>,
    /// Leaves other customers' text and ids out of the HTML, the DOCX and the PDF
    #[arg(long, requires = "page")]
    for_writer: bool,
}

impl ReportFlags {
    pub fn needs_text(&self) -> bool {
        self.include_text || self.html.is_some() || self.marks_one()
    }

    fn marks_one(&self) -> bool {
        self.docx.is_some() || self.pdf.is_some()
    }

    /// Refuses before the work what would fail after it, or would write over an input.
    pub fn validate<'a>(&self, submissions: usize, inputs: impl Iterator<Item = &'a PathBuf> + Clone) -> Result<()> {
        if self.marks_one() && submissions > 1 {
            return Err(only_one());
        }
        for output in [&self.html, &self.docx, &self.pdf, &self.csv].into_iter().flatten() {
            let folder = output.parent().filter(|folder| !folder.as_os_str().is_empty());
            if output.is_dir() || folder.is_some_and(|folder| !folder.is_dir()) {
                return Err(Error::invalid("name a file in a folder that exists").about(output.display()));
            }
            if let Ok(real) = output.canonicalize()
                && inputs.clone().any(|input| input.canonicalize().is_ok_and(|input| input == real))
            {
                return Err(Error::invalid("that is an input; give the report another name").about(output.display()));
            }
        }
        Ok(())
    }
}

pub struct Reports<'a> {
    flags: &'a ReportFlags,
    out: Printer,
    /// Only if a file needs them.
    kept: Vec<api::Report>,
    printed: bool,
    unread: bool,
}

impl<'a> Reports<'a> {
    pub fn new(flags: &'a ReportFlags) -> Self {
        Self { flags, out: Printer::new(), kept: Vec::new(), printed: false, unread: false }
    }

    pub fn add(&mut self, report: api::Report) -> Outcome {
        if let Some(failure) = &report.error {
            self.unread = true;
            let error = Error::from(failure.clone());
            super::failure(&if error.message.contains(&report.name) { error } else { error.about(&report.name) });
        }
        self.keep(report)
    }

    /// An archive's member of a type that is not read. It is not checked, and no failure of the command.
    pub fn add_skipped(&mut self, report: api::Report) -> Outcome {
        super::notice(format_args!("skipped, so not checked: {}", report.error.clone().unwrap_or_default().message));
        self.keep(report)
    }

    fn keep(&mut self, report: api::Report) -> Outcome {
        let wanted = self.flags.html.is_some() || self.flags.marks_one() || self.flags.csv.is_some();
        match self.print(&report) {
            // The reader of standard output has left, but the files are still to be written.
            Err(cause) if wanted && cause.kind() == std::io::ErrorKind::BrokenPipe => {}
            printed => printed?,
        }
        if wanted {
            self.kept.push(report);
        }
        Ok(())
    }

    fn print(&mut self, report: &api::Report) -> std::io::Result<()> {
        if self.flags.json {
            self.out.json(report)?;
        } else if report.error.is_none() {
            if std::mem::replace(&mut self.printed, true) {
                self.out.line("")?;
            }
            super::report::print(&mut self.out, report)?;
        }
        self.out.pause()
    }

    /// `submission` is the first input, whose own file is marked.
    pub fn finish(self, inputs: &Inputs, submission: Option<&PathBuf>) -> Outcome {
        let options = report::Options { for_writer: self.flags.for_writer, ..Default::default() };
        if let Some(path) = &self.flags.html {
            write(path, report::html(&self.kept, &options))?;
        }
        if let Some(path) = &self.flags.csv {
            write(path, report::csv(&self.kept, &options))?;
        }
        for (path, target) in [(&self.flags.docx, Target::Docx), (&self.flags.pdf, Target::Pdf)] {
            match (path, self.kept.as_slice()) {
                (Some(path), [only]) if only.error.is_none() => {
                    let task = Task::default();
                    let marked = report::marked(only, &options, target, &inputs.original(submission, &task)?)?;
                    marked.notice.iter().for_each(|notice| super::notice(format_args!("{}: {notice}", path.display())));
                    write(path, marked.file)?;
                }
                (Some(_), [_, _, ..]) => return Err(only_one().into()),
                _ => {}
            }
        }
        self.out.finish()?;
        if self.unread { Err(Stop::Unread) } else { Ok(()) }
    }
}

fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    std::fs::write(path, content).map_err(|cause| Error::storage(path, &cause))?;
    super::notice(format_args!("wrote {}", path.display()));
    Ok(())
}

fn only_one() -> Error {
    Error::invalid("--docx and --pdf hold one submission; check them one at a time, or use --html")
}
