//! The command line.

/// Runs the command line with the process's arguments.
pub fn run() -> std::process::ExitCode {
    std::process::ExitCode::from(2)
}
