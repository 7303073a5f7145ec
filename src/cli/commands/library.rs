//! `corpusd library`.

use std::cell::Cell;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use indicatif::{HumanBytes, ProgressBar, ProgressFinish, ProgressStyle};

use crate::api::{self, LibraryState};
use crate::cli::Outcome;
use crate::cli::connection::Connection;
use crate::cli::options::{self, Place};
use crate::cli::print::{self, Printer};
use crate::config::Config;
use crate::corpus::Mode;
use crate::error::{Error, Reason, Result};
use crate::library::{Build, Event, Folder, Labels};
use crate::model::Task;
use crate::model::numerals::count;
use crate::model::time::{self, Timestamp};

/// Further bad records are only counted.
const BAD_RECORDS_NAMED: u64 = 10;
/// How often a log gets a line of progress. A terminal has a bar.
const LOG_EVERY: Duration = Duration::from_secs(60);

/// Keeps libraries of public text, such as Wikipedia, which every check consults.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  corpusd library add wikipedia enwiki-latest-pages-articles.xml.bz2
  corpusd library list")]
pub struct Library {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Builds or replaces a library. Run it again to go on after an interruption
    Add {
        /// Letters, digits, - and _
        name: String,
        /// MediaWiki dumps, WARC or WET files, or JSON Lines; plain, or packed with bzip2, gzip or zstd
        #[arg(value_name = "FILE", required_unless_present = "copied")]
        files: Vec<PathBuf>,
        /// Builds nothing, and takes the library whose folder was copied into the data folder's libraries/
        #[arg(long, conflicts_with_all = ["files", "title", "date"])]
        copied: bool,
        /// What reports call it [default: the wiki's name, else NAME]
        #[arg(long, value_parser = clap::builder::NonEmptyStringValueParser::new())]
        title: Option<String>,
        /// The date that reports give for it [default: that of its newest record, else of its newest file]
        #[arg(long, value_parser = options::date)]
        date: Option<Timestamp>,
        #[command(flatten)]
        local: Local,
    },
    /// Shows each library and its state
    List {
        /// Prints a line of JSON for each
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        place: Place,
    },
    /// Prints a library's texts as JSON Lines, with their titles and addresses
    Export {
        name: String,
        #[command(flatten)]
        folder: options::Folder,
    },
    /// Builds a library again from its own texts, for a new index schema or after damage to its index
    Rebuild {
        name: String,
        #[command(flatten)]
        local: Local,
    },
    /// Deletes this machine's copy of a library, and lets checks be complete without it
    Remove {
        name: String,
        #[command(flatten)]
        folder: options::Folder,
    },
}

#[derive(clap::Args)]
struct Local {
    /// Prints the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    folder: options::Folder,
}

impl Library {
    pub fn run(self) -> Outcome {
        match self.command {
            Command::Add { name, copied: true, local, .. } => local.adopt(&name),
            Command::Add { name, files, title, date, local, .. } => {
                let labels = Labels { title, date: date.map(|date| date.seconds) };
                local.build(&name, Mode::Create, |build| build.add(&files, labels))
            }
            Command::Rebuild { name, local } => local.build(&name, Mode::Existing, |build| build.rebuild()),
            Command::List { json, place } => {
                let (libraries, mut out) =
                    (Connection::open(&place, Mode::Existing)?.status()?.libraries, Printer::new());
                for library in &libraries {
                    if json { out.json(library) } else { out.line(describe(library)) }?;
                }
                if libraries.is_empty() {
                    print::notice("there is no library; `corpusd library add` builds one");
                }
                Ok(out.finish()?)
            }
            Command::Export { name, folder } => {
                let (folder, mut out) = (Folder::new(&folder.resolve()?.0, &name)?, Printer::new());
                for article in folder.articles(0)? {
                    let article = article?;
                    out.json(&serde_json::json!({"title": article.title, "url": article.url, "text": article.text}))?;
                }
                Ok(out.finish()?)
            }
            Command::Remove { name, folder } => {
                let (data, config) = folder.resolve()?;
                let folder = Folder::new(&data, &name)?;
                let connection = Connection::local(&data, config, Mode::Existing)?;
                if !(folder.remove()? | expect(&connection, &name, false)?) {
                    let message = "there is no such library; `corpusd library list` names them";
                    return Err(Error::new(Reason::NotFound, message).about(name).into());
                }
                print::notice(format_args!("removed the library {name}"));
                Ok(())
            }
        }
    }
}

impl Local {
    /// The corpus is not held meanwhile, so that checks and a daemon go on.
    fn build(&self, name: &str, mode: Mode, work: impl FnOnce(&Build) -> Result<api::Library>) -> Outcome {
        let (data, config) = self.folder.resolve()?;
        let folder = Folder::new(&data, name)?;
        // A store that cannot be reached should not show only after hours.
        drop(Connection::local(&data, config.clone(), mode)?);
        let (progress, task) = (Progress::new(name), Task::default());
        let observer = |event| progress.show(event);
        let library =
            work(&Build { folder: &folder, config: &config, in_background: false, task: &task, observer: &observer })?;
        drop(progress);
        announce(&data, config, name)?;
        Ok(Printer::answer(self.json, &library, describe(&library))?)
    }

    fn adopt(&self, name: &str) -> Outcome {
        let (data, config) = self.folder.resolve()?;
        let path = Folder::new(&data, name)?.path();
        if !path.is_dir() {
            return Err(Error::new(Reason::NotFound, "there is no such folder; copy the library there")
                .about(path.display())
                .into());
        }
        let libraries = announce(&data, config, name)?.status()?.libraries;
        let library = libraries.into_iter().find(|library| library.name == name).unwrap_or_default();
        Printer::answer(self.json, &library, describe(&library))?;
        if library.state() == LibraryState::Damaged { Err(crate::cli::Stop::Unread) } else { Ok(()) }
    }
}

/// Makes every node expect the library.
fn announce(data: &Path, config: Config, name: &str) -> Result<Connection> {
    let announced = Connection::local(data, config, Mode::Create).and_then(|own| expect(&own, name, true).map(|_| own));
    announced.map_err(|error| {
        error
            .about(format_args!("the library is whole, but `corpusd library add {name} --copied` must still record it"))
    })
}

fn expect(connection: &Connection, name: &str, expected: bool) -> Result<bool> {
    let request = api::ExpectLibraryRequest { name: name.to_owned(), forget: !expected };
    Ok(connection.call(connection.admin().expect_library(request))?.changed)
}

/// One line for a person.
pub fn describe(library: &api::Library) -> String {
    let api::Library { name, title, problem, .. } = library;
    let Some(day) = library.date.as_ref().map(time::day) else { return format!("{name}: NOT USABLE: {problem}") };
    let (texts, words, disk) =
        (count(library.texts, "text"), count(library.words, "word"), HumanBytes(library.disk_bytes));
    let mut line = format!("{name}: {title} of {day}, {texts}, {words}, {disk} on disk");
    if library.bad_records > 0 {
        line += &format!("; skipped {}", count(library.bad_records, "bad record"));
    }
    if problem.is_empty() { line } else { format!("{line}; NOT READY: {problem}") }
}

struct Progress {
    bar: ProgressBar,
    name: String,
    bad_records: Cell<u64>,
    logged: Cell<Instant>,
}

impl Progress {
    fn new(name: &str) -> Self {
        let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
        let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}% {eta}");
        bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        Self { bar, name: name.to_owned(), bad_records: Cell::new(0), logged: Cell::new(Instant::now()) }
    }

    fn show(&self, event: Event) {
        let notice = |line: String| self.bar.suspend(|| print::notice(line));
        match event {
            Event::Resumed(texts) => notice(format!("{}: going on after {}", self.name, count(texts, "text"))),
            Event::BadRecord(error) => match self.bad_records.replace(self.bad_records.get() + 1) {
                ..BAD_RECORDS_NAMED => notice(format!("skipped {error}")),
                BAD_RECORDS_NAMED => notice("further bad records are only counted".to_owned()),
                _ => {}
            },
            Event::Advanced { texts, done, total } => {
                self.bar.set_length(total);
                self.bar.set_position(done);
                self.bar.set_message(count(texts, "text"));
                if !std::io::stderr().is_terminal() && self.logged.get().elapsed() > LOG_EVERY {
                    self.logged.set(Instant::now());
                    notice(format!("{}: {}%, {}", self.name, 100 * done / total.max(1), count(texts, "text")));
                }
            }
            Event::Finishing => self.bar.set_message("merging the index"),
        }
    }
}
