//! The two output streams. Unlike `println!`, nothing here panics when the reader has gone.

use std::fmt::Display;
use std::io::{self, Write};

use crate::failure::Failure;

/// Writes to standard output, and says whether anyone is still reading.
pub(crate) fn write(bytes: &[u8]) -> Result<bool, Failure> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        Err(error) => Err(Failure::Other(format!("cannot write to standard output: {error}"))),
    }
}

/// Writes a command's result, and a line end, to standard output.
pub(crate) fn print(text: impl Display) -> Result<(), Failure> {
    write(format!("{text}\n").as_bytes()).map(drop)
}

/// Writes a line to standard error. If that fails, there is nowhere left to say so.
pub(crate) fn note(text: impl Display) {
    let _ = writeln!(io::stderr(), "{text}");
}
