//! Reads the pages in order, while other threads survey those ahead.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;
use std::thread;

use hayro_syntax::Pdf;

use super::reader::PageReader;
use super::survey::Surveyor;
use crate::ocr::Tools;
use crate::page::Page;

/// Each thread loads the fonts for itself, which pays only over several pages.
const PAGES_PER_THREAD: usize = 3;
/// Other documents are being read at the same time, and each thread may hold a decoded scan.
const MOST_THREADS: usize = 2;
const PAGES_AHEAD: usize = 4;
/// That of a main thread, since forms nest.
const STACK_BYTES: usize = 8 << 20;

pub fn read(pdf: &Pdf, tools: &mut Tools) -> Vec<Page> {
    let sources = pdf.pages();
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let threads = (sources.len() / PAGES_PER_THREAD).clamp(1, cores.min(MOST_THREADS));
    thread::scope(|scope| {
        // This thread takes the first share, and that of any thread which does not start.
        let start = |share: usize| {
            let (sender, receiver) = mpsc::sync_channel(PAGES_AHEAD);
            let work = move || {
                let mut surveyor = Surveyor::new();
                let mut own = sources.iter().skip(share).step_by(threads);
                own.try_for_each(|source| sender.send(attempt(|| surveyor.survey(source))).ok())
            };
            thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).ok().map(|_| receiver)
        };
        let shares: Vec<_> = (0..threads).map(|share| if share == 0 { None } else { start(share) }).collect();
        let (mut surveyor, mut reader) = (Surveyor::new(), PageReader::new(pdf.data().as_ref()));
        let mut pages = Vec::new();
        for (index, source) in sources.iter().enumerate() {
            let survey = match &shares[index % threads] {
                Some(receiver) => receiver.recv().ok().flatten(),
                None => attempt(|| surveyor.survey(source)),
            };
            let page = survey.and_then(|survey| attempt(|| reader.read(survey, source, index + 1, tools)));
            pages.push(page.unwrap_or_else(Page::damaged));
            if tools.put_off() {
                break;
            }
        }
        pages
    })
}

/// A panic in the parser costs one page.
fn attempt<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}
