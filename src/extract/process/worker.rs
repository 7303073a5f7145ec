//! The child's side: reads files for its parent under a memory cap.

use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;
use std::sync::mpsc;
use std::thread;

use rustix::process::{Resource, Rlimit, Signal, getpid, getrlimit, kill_process_group, setrlimit};

use super::{Reply, read_frame, receive, send};
use crate::document::{self, Reading, Request};
use crate::ocr::{Notice, Tools};
use crate::{marking, refusal, structure};

/// Parsers recurse on nested input, and this is ample for any real file.
const STACK_BYTES: usize = 32 << 20;

/// Serves the parent process until it closes the pipe.
pub fn worker_main() -> ExitCode {
    let served = serve();
    // The parent is gone, so no reader or outside program may go on. The parent made this group for us.
    let _ = kill_process_group(getpid(), Signal::KILL);
    if served.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// This thread only listens, so it sees the parent die even while a reader hangs.
fn serve() -> io::Result<()> {
    let mut input = File::from(io::stdin().as_fd().try_clone_to_owned()?);
    let output = File::from(io::stdout().as_fd().try_clone_to_owned()?);
    lower(Resource::Core, 0)?;
    let (requests, queue) = mpsc::channel();
    thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        for (request, bytes) in queue {
            if answer(&request, bytes, &output).is_err() {
                std::process::exit(1);
            }
        }
    })?;
    while let Ok(request) = receive::<Request>(&mut input) {
        // The data limit, unlike the one on address space, leaves out the code and what is only reserved.
        lower(Resource::Data, request.limits.read_memory_bytes)?;
        requests.send((request, read_frame(&mut input)?)).map_err(io::Error::other)?;
        structure::prepare();
    }
    Ok(())
}

fn answer(request: &Request, bytes: Vec<u8>, mut output: &File) -> io::Result<()> {
    let tell = move |notice: Notice| {
        let reply = match notice {
            Notice::Scratch(folder) => Reply::Scratch(folder.to_owned()),
            Notice::OcrStarted => Reply::OcrStarted,
        };
        // If the parent is gone, the last reply fails too.
        let _ = send(&mut { output }, &reply);
    };
    let read = || {
        let tools = &mut Tools::new(&request.limits, request.ocr, &tell);
        match &request.marking {
            Some(marks) => marking::apply(marks, request, bytes, tools).map(Reading::Repacked),
            None => document::read(request, bytes, tools),
        }
    };
    let reading = catch_unwind(AssertUnwindSafe(read))
        .unwrap_or_else(|_| Err(refusal::reader_failed("the reader failed on it; save it again or in another format")));
    send(&mut output, &Reply::Done(reading))
}

fn lower(resource: Resource, most: u64) -> io::Result<()> {
    let limit = getrlimit(resource);
    let current = Some(limit.current.map_or(most, |current| current.min(most)));
    Ok(setrlimit(resource, Rlimit { current, ..limit })?)
}
