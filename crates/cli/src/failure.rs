//! Why a command ends early, and the exit status that says so.

use std::process::ExitCode;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use seamline_pde_zoo::Diagnostics;
use seamline_report::SaveError;
use seamline_results::Role;
use seamline_trainer::RunError;

use crate::output;

const OVERWRITE: &str = "choose another `--out`, or replace it with `--force`";
const BAD_INPUT: u8 = 2;
/// The exit status of a run that is solved and saved, but cannot be trusted.
pub(crate) const UNTRUSTED: u8 = 3;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    /// Bad input, shown on the text at fault.
    #[error("{0}")]
    Annotated(String),
    /// Any other bad input.
    #[error("error: {0}")]
    BadInput(String),
    /// The input is not at fault.
    #[error("error: {0}")]
    Other(String),
}

impl Failure {
    pub(crate) fn new(is_bad_input: bool, message: String) -> Self {
        if is_bad_input { Self::BadInput(message) } else { Self::Other(message) }
    }

    /// Tells the user, and gives the exit status.
    pub(crate) fn report(self) -> ExitCode {
        output::note(&self);
        self.status().into()
    }

    pub(crate) fn status(&self) -> u8 {
        match self {
            Self::Annotated(_) | Self::BadInput(_) => BAD_INPUT,
            Self::Other(_) => 1,
        }
    }
}

impl From<Diagnostics> for Failure {
    fn from(diagnostics: Diagnostics) -> Self {
        Self::Annotated(diagnostics.to_string())
    }
}

impl From<seamline_trainer::Error> for Failure {
    fn from(error: seamline_trainer::Error) -> Self {
        Self::new(error.is_bad_input(), error.to_string())
    }
}

impl From<seamline_sweep::Error> for Failure {
    fn from(error: seamline_sweep::Error) -> Self {
        Self::new(error.is_bad_input(), error.to_string())
    }
}

impl From<seamline_results::Error> for Failure {
    fn from(error: seamline_results::Error) -> Self {
        use seamline_results::Error::{Exists, Formula, Write};
        let message = error.to_string();
        match error {
            Formula { text, role, source, .. } => {
                let option = match role {
                    Role::Column => "--expr",
                    Role::Integrand => "--integral",
                    Role::Face => "--on",
                };
                let group = Group::with_title(Level::ERROR.primary_title(message))
                    .element(Snippet::source(text).path(option).annotation(AnnotationKind::Primary.span(source.span)))
                    .elements(source.help.map(|help| Level::HELP.message(help)));
                Self::Annotated(Renderer::plain().render(&[group]))
            }
            Exists(_) => Self::BadInput(format!("{message}; {OVERWRITE}")),
            Write { .. } => Self::Other(message),
            _ => Self::BadInput(message),
        }
    }
}

impl From<SaveError> for Failure {
    fn from(error: SaveError) -> Self {
        match error {
            SaveError::Taken(_) => Self::BadInput(format!("{error}; {OVERWRITE}")),
            SaveError::Write { ref source, .. } if source.kind() == std::io::ErrorKind::InvalidInput => {
                Self::BadInput(error.to_string())
            }
            SaveError::Write { .. } => Self::Other(error.to_string()),
        }
    }
}

impl From<RunError> for Failure {
    fn from(error: RunError) -> Self {
        match error {
            RunError::Write { .. } => Self::Other(error.to_string()),
            _ => Self::BadInput(error.to_string()),
        }
    }
}
