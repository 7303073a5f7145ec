//! The parent's side: keeps children for reuse, and kills one that runs out of time.

use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};

use parking_lot::{Condvar, Mutex};
use rustix::process::{Pid, Signal, kill_process_group};

use super::{Reply, WORKER_COMMAND, receive, send, write_frame};
use crate::Limits;
use crate::document::{Reading, Request};
use crate::error::{Error, Result};
use crate::matching::text::Vocabulary;
use crate::model::{Task, cores};
use crate::refusal;

/// How often a waiting parent looks at the task and the clock.
const TICK: Duration = Duration::from_millis(25);
/// More children than cores, so that slow scans leave room for quick files.
const CHILDREN_PER_CORE: usize = 4;
/// A child is replaced after reading this much, which gives its memory back.
const RETIRE_BYTES: usize = 64 << 20;
/// mimalloc maps a gibibyte at a time by default, and the memory cap would count all of it.
const ARENA_STEP: (&str, &str) = ("MIMALLOC_ARENA_RESERVE", "32MiB");

pub struct Pool {
    state: Mutex<State>,
    freed: Condvar,
}

#[derive(Default)]
struct State {
    idle: Vec<Worker>,
    busy: usize,
    /// Found on first use, since counting cores reads several files.
    most: Option<usize>,
}

impl Pool {
    pub fn new() -> Self {
        Self { state: Mutex::default(), freed: Condvar::new() }
    }

    /// The outer error is the task's, and the inner one the file's.
    pub fn read(&self, request: &Request, bytes: &[u8], task: &Task) -> Result<Result<Reading>> {
        let (worker, reading) = match self.take(task)?.map_or_else(Worker::start, Ok) {
            Ok(mut worker) => match worker.read(request, bytes, task) {
                Ok(reading) => ((worker.bytes_read < RETIRE_BYTES).then_some(worker), reading),
                Err(cause) => (None, Err(explain(&cause, &request.limits))),
            },
            Err(cause) => {
                let message = format!("no reader process could be started ({cause}); check the system's limits");
                (None, Err(refusal::reader_failed(message)))
            }
        };
        let mut state = self.state.lock();
        state.busy -= 1;
        state.idle.extend(worker);
        self.freed.notify_one();
        task.proceed().map(|()| reading)
    }

    /// Waits for a place, and gives a living idle child if there is one.
    fn take(&self, task: &Task) -> Result<Option<Worker>> {
        let mut state = self.state.lock();
        let most = *state.most.get_or_insert_with(|| cores() * CHILDREN_PER_CORE);
        while state.busy >= most {
            task.proceed()?;
            self.freed.wait_for(&mut state, TICK);
        }
        state.busy += 1;
        state.idle.retain_mut(|worker| matches!(worker.child.try_wait(), Ok(None)));
        Ok(state.idle.pop())
    }
}

fn explain(cause: &io::Error, limits: &Limits) -> Error {
    let (problem, setting) = if cause.kind() == io::ErrorKind::TimedOut {
        (format!("reading it took over {} s", limits.read_seconds), "read_seconds")
    } else {
        let memory = limits.read_memory_bytes >> 20;
        (format!("the reader stopped: the file is damaged, or needs over {memory} MiB of memory"), "read_memory_bytes")
    };
    refusal::reader_failed(format!("{problem}; save it again")).hint(format!(", or raise limits.{setting}"))
}

struct Worker {
    child: Child,
    socket: UnixStream,
    scratch: Option<PathBuf>,
    bytes_read: usize,
}

impl Worker {
    fn start() -> io::Result<Self> {
        // Once an upgrade has replaced the binary, only the kernel's link still leads to this version.
        let program = env::current_exe().ok().filter(|path| path.exists()).unwrap_or_else(|| "/proc/self/exe".into());
        let (socket, theirs) = UnixStream::pair()?;
        socket.set_read_timeout(Some(TICK))?;
        socket.set_write_timeout(Some(TICK))?;
        let child = Command::new(program)
            .arg(WORKER_COMMAND)
            .env(ARENA_STEP.0, ARENA_STEP.1)
            .stdin(OwnedFd::from(theirs.try_clone()?))
            .stdout(OwnedFd::from(theirs))
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        Ok(Self { child, socket, scratch: None, bytes_read: 0 })
    }

    fn read(&mut self, request: &Request, bytes: &[u8], task: &Task) -> io::Result<Result<Reading>> {
        self.bytes_read += bytes.len();
        let allowed = Duration::from_secs(request.limits.read_seconds);
        let mut pipe = Timed { socket: &self.socket, task, started: Instant::now(), allowed };
        send(&mut pipe, request)?;
        write_frame(&mut pipe, bytes)?;
        // The text will be cut into words next, and this thread would only wait.
        Vocabulary::shared();
        loop {
            match receive(&mut pipe)? {
                Reply::Scratch(folder) => self.scratch = Some(folder),
                Reply::OcrStarted => {
                    pipe.allowed = allowed.saturating_add(Duration::from_secs(request.limits.ocr_seconds));
                }
                Reply::Done(reading) => {
                    self.scratch = None;
                    return Ok(reading);
                }
            }
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // The id of a child that was already reaped may belong to another process by now.
        if matches!(self.child.try_wait(), Ok(None)) {
            let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
            let _ = self.child.wait();
        }
        if let Some(folder) = &self.scratch {
            let _ = fs::remove_dir_all(folder);
        }
    }
}

/// A socket that gives up when the task ends or the time is out.
struct Timed<'a> {
    socket: &'a UnixStream,
    task: &'a Task,
    started: Instant,
    allowed: Duration,
}

impl Timed<'_> {
    fn retry(&self, mut step: impl FnMut(&UnixStream) -> io::Result<usize>) -> io::Result<usize> {
        loop {
            match step(self.socket) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                done => return done,
            }
            if self.task.proceed().is_err() || self.started.elapsed() > self.allowed {
                return Err(io::ErrorKind::TimedOut.into());
            }
        }
    }
}

impl Read for Timed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.retry(|mut socket| socket.read(buffer))
    }
}

impl Write for Timed<'_> {
    fn write(&mut self, buffer: &[u8]) -> io::Result<usize> {
        self.retry(|mut socket| socket.write(buffer))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
