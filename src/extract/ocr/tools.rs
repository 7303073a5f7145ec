//! Runs Tesseract, Ghostscript and libheif, when they are on PATH, within the time for one document.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fmt, fs, io, thread};

use tempfile::TempDir;

use super::tsv::{self, Attempt};
use crate::Limits;
use crate::error::{Error, Reason, Result};
use crate::{Ocr, refusal};

const POLL: Duration = Duration::from_millis(5);
const GHOSTSCRIPT: [&str; 5] = ["-q", "-dSAFER", "-dBATCH", "-dNOPAUSE", "-sOutputFile=output"];

/// What the parent process needs to know.
pub enum Notice<'a> {
    Scratch(&'a Path),
    OcrStarted,
}

/// Why OCR did not read a page. It displays as a clause with the next step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    Missing(&'static str),
    Off,
    OutOfTime,
    Illegible,
    Failed(String),
    Animated,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing(program) => write!(f, "install {program} so that OCR can read them"),
            Self::Off => f.write_str("OCR is off; set limits.ocr_seconds to read them"),
            Self::OutOfTime => f.write_str("OCR ran out of time; raise limits.ocr_seconds"),
            Self::Illegible => f.write_str("OCR could not make them out; ask for a typed copy"),
            Self::Animated => f.write_str("OCR cannot read an animation; ask for a typed copy or still pictures"),
            Self::Failed(cause) => write!(f, "OCR failed ({cause}); ask for a typed copy"),
        }
    }
}

impl From<io::Error> for Obstacle {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::TimedOut { Self::OutOfTime } else { Self::Failed(error.to_string()) }
    }
}

pub struct Tools<'a> {
    limits: &'a Limits,
    ocr: Ocr,
    tell: &'a dyn Fn(Notice),
    scratch: Option<TempDir>,
    ocr_started: Option<Instant>,
    put_off: bool,
}

impl<'a> Tools<'a> {
    pub fn new(limits: &'a Limits, ocr: Ocr, tell: &'a dyn Fn(Notice)) -> Self {
        Self { limits, ocr, tell, scratch: None, ocr_started: None, put_off: false }
    }

    /// True once a reader has asked for OCR that is to run later.
    pub fn put_off(&self) -> bool {
        self.put_off
    }

    /// Succeeds while OCR may run.
    pub fn allow_ocr(&mut self) -> Result<(), Obstacle> {
        if self.limits.ocr_seconds == 0 {
            return Err(Obstacle::Off);
        }
        if find("tesseract").is_none() {
            return Err(Obstacle::Missing("Tesseract (tesseract-ocr)"));
        }
        if self.ocr == Ocr::Later {
            self.put_off = true;
            return Err(Obstacle::Off);
        }
        if self.ocr_started.is_none() {
            (self.tell)(Notice::OcrStarted);
            self.ocr_started = Some(Instant::now());
        }
        if self.time_left().is_zero() { Err(Obstacle::OutOfTime) } else { Ok(()) }
    }

    /// Reads the pages of an image file. With `may_turn`, Tesseract looks for the top of each.
    pub(super) fn tesseract(&mut self, image: &[u8], may_turn: bool) -> Result<Vec<Attempt>, Obstacle> {
        fs::write(self.folder()?.join("image"), image)?;
        let (languages, mode) = (&self.limits.ocr_languages, if may_turn { "1" } else { "3" });
        let settings = ["-c", "tessedit_create_tsv=1", "-c", "min_characters_to_try=10"];
        let arguments = [&["image", "words", "-l", languages, "--psm", mode][..], &settings].concat();
        Ok(tsv::pages(&String::from_utf8_lossy(&self.run("tesseract", &arguments, "words.tsv")?)))
    }

    /// The photographs in a HEIC file.
    pub(super) fn heif_to_jpegs(&mut self, heif: &[u8]) -> Result<Vec<Vec<u8>>, Obstacle> {
        // libheif renamed its program in version 1.18.
        let program = ["heif-dec", "heif-convert"].into_iter().find(|program| find(program).is_some());
        let program = program.ok_or(Obstacle::Missing("libheif (heif-dec or heif-convert)"))?;
        self.allow_ocr()?;
        let folder = self.folder()?;
        fs::write(folder.join("input.heic"), heif)?;
        match self.run(program, &["input.heic", "photo.jpg"], "photo.jpg") {
            Ok(only) => Ok(vec![only]),
            // Several photographs are numbered.
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                let names = (1..).map(|number| folder.join(format!("photo-{number}.jpg")));
                let photos: Vec<_> = names.map_while(|name| take(&name).ok()).collect();
                if photos.is_empty() { Err(error.into()) } else { Ok(photos) }
            }
            Err(error) => Err(error.into()),
        }
    }

    /// One page of a PDF, counted from 1, as a grey image.
    pub fn render(&mut self, pdf: &[u8], page: usize, dots_per_inch: f32) -> Result<Vec<u8>, Obstacle> {
        find("gs").ok_or(Obstacle::Missing("Ghostscript"))?;
        // One file may hold several PDFs, which are told apart by their content.
        let name = format!("{:x}.pdf", xxhash_rust::xxh3::xxh3_64(pdf));
        let input = self.folder()?.join(&name);
        if !input.exists() {
            fs::write(input, pdf)?;
        }
        let (first, last) = (format!("-dFirstPage={page}"), format!("-dLastPage={page}"));
        let own = ["-sDEVICE=pgmraw", "-dUseCropBox", &format!("-r{dots_per_inch:.0}"), &first, &last, &name];
        Ok(self.run("gs", &[&GHOSTSCRIPT[..], &own].concat(), "output")?)
    }

    /// The PDF, and whether Ghostscript got to the end of the file.
    pub fn postscript_to_pdf(&mut self, postscript: &[u8]) -> Result<(Vec<u8>, bool)> {
        if find("gs").is_none() {
            return Err(Error::new(Reason::ToolMissing, "it is PostScript; install Ghostscript (gs), or send a PDF"));
        }
        self.folder().and_then(|folder| fs::write(folder.join("input.ps"), postscript)).map_err(|cause| {
            refusal::reader_failed(format!("a temporary file could not be written ({cause}); check TMPDIR"))
        })?;
        let arguments = [&GHOSTSCRIPT[..], &["-sDEVICE=pdfwrite", "input.ps"]].concat();
        match self.run("gs", &arguments, "output") {
            Ok(pdf) => Ok((pdf, true)),
            Err(cause) => {
                // The pages before an error are written out, and have fonts if they have text.
                let pdf = self.folder().and_then(|folder| take(&folder.join("output"))).ok();
                let pdf = pdf.filter(|pdf| pdf.windows(5).any(|word| word == b"/Font"));
                pdf.map(|pdf| (pdf, false)).ok_or_else(|| refusal::corrupt(cause))
            }
        }
    }

    /// A file as LibreOffice saves it after opening it with `filter`. Nothing if LibreOffice is not installed.
    pub fn convert(&mut self, file: &[u8], filter: &str, format: &str) -> Option<io::Result<Vec<u8>>> {
        let program = ["soffice", "libreoffice"].into_iter().find(|program| find(program).is_some())?;
        Some(self.folder().and_then(|folder| {
            fs::write(folder.join("document"), file)?;
            // With a profile of its own it neither hands the work to a running copy nor takes a user's settings.
            let profile = url::Url::from_file_path(std::path::absolute(folder.join("profile"))?);
            let profile = format!("-env:UserInstallation={}", profile.map_err(|()| io::ErrorKind::InvalidInput)?);
            let filter = format!("--infilter={filter}");
            let arguments = [&profile, "--headless", "--norestore", &filter, "--convert-to", format, "document"];
            self.run(program, &arguments, &format!("document.{format}"))
        }))
    }

    fn folder(&mut self) -> io::Result<PathBuf> {
        let scratch = match self.scratch.take() {
            Some(scratch) => scratch,
            None => TempDir::with_prefix("corpusd-").inspect(|made| (self.tell)(Notice::Scratch(made.path())))?,
        };
        Ok(self.scratch.insert(scratch).path().to_owned())
    }

    /// Before OCR starts, the parent's limit on reading applies.
    fn time_left(&self) -> Duration {
        let budget = Duration::from_secs(self.limits.ocr_seconds);
        self.ocr_started.map_or(Duration::MAX, |started| budget.saturating_sub(started.elapsed()))
    }

    /// Runs a program in the scratch folder, and takes the file that it writes.
    fn run(&mut self, program: &str, arguments: &[&str], output: &str) -> io::Result<Vec<u8>> {
        let folder = self.folder()?;
        // Ghostscript gives the cause of a failure on standard output.
        let messages = fs::File::create(folder.join("errors"))?;
        let mut child = Command::new(find(program).ok_or(io::ErrorKind::NotFound)?)
            .args(arguments)
            .current_dir(&folder)
            // A PostScript program may use the temporary folder, so it gets an empty one.
            .env("TMPDIR", &folder)
            .env_remove("GS_OPTIONS")
            // Tesseract's threads spin, and make it slower on a busy machine.
            .env("OMP_THREAD_LIMIT", "1")
            .stdin(Stdio::null())
            .stdout(messages.try_clone()?)
            .stderr(messages)
            .spawn()?;
        let status = loop {
            if let Some(status) = child.try_wait()? {
                break status;
            }
            if self.time_left().is_zero() {
                child.kill()?;
                child.wait()?;
                return Err(io::ErrorKind::TimedOut.into());
            }
            thread::sleep(POLL);
        };
        if !status.success() {
            let errors = fs::read_to_string(folder.join("errors")).unwrap_or_default();
            let first: String = errors.chars().take_while(|c| !c.is_control()).take(120).collect();
            return Err(io::Error::other(format!(
                "{program}: {}",
                if first.is_empty() { "it stopped" } else { &first }
            )));
        }
        take(&folder.join(output))
    }
}

/// The first of `languages` that Tesseract lacks. It would read on without that one, and succeed.
pub fn missing_language(languages: &str) -> Option<&str> {
    let listed = Command::new(find("tesseract")?).arg("--list-langs").stdin(Stdio::null()).output().ok()?;
    let listed = String::from_utf8_lossy(&[listed.stdout, listed.stderr].concat()).into_owned();
    languages.split('+').find(|language| listed.lines().all(|line| line.trim() != *language))
}

fn take(file: &Path) -> io::Result<Vec<u8>> {
    let bytes = fs::read(file)?;
    fs::remove_file(file)?;
    Ok(bytes)
}

fn find(program: &str) -> Option<PathBuf> {
    let is_program = |path: &PathBuf| path.metadata().is_ok_and(|m| m.is_file() && m.permissions().mode() & 0o111 != 0);
    let found = env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(program)).find(is_program)?;
    std::path::absolute(found).ok()
}
