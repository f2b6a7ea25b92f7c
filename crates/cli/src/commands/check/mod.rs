//! `seamline check`.

mod outline;

use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;
use seamline_pde_zoo::specification::{InteriorPoints, Sampling, Setting};
use seamline_pde_zoo::{Diagnostic, Problem};
use seamline_trainer::{Options, Term};
use serde_json::{Value, json};

use self::outline::Outline;
use crate::failure::Failure;
use crate::options::ProblemArgs;
use crate::output;

#[derive(Args)]
pub(crate) struct Check {
    #[command(flatten)]
    problem: ProblemArgs,
    /// Prints one JSON object, whether the problem is valid or not
    #[arg(long)]
    json: bool,
    /// Draws the subdomains, faces, rules and points into a .svg or .html file
    #[arg(long, value_name = "FILE")]
    draw: Option<PathBuf>,
}

impl Check {
    pub(crate) fn run(self) -> Result<(), Failure> {
        let problem = match self.problem.load() {
            Ok(problem) => problem,
            Err(faults) => return self.refuse(faults.iter().map(fault).collect(), faults.into()),
        };
        let (terms, warnings) = match examine(&problem) {
            Ok(findings) => findings,
            Err(error) => return self.refuse(vec![json!({"message": error.to_string()})], error.into()),
        };
        if let Some(path) = &self.draw {
            draw(&problem, path)?;
        }
        let outline = Outline::new(&problem, &terms);
        if self.json {
            let mut object = outline.json();
            object["valid"] = json!(true);
            object["warnings"] = json!(warnings);
            output::print(object)?;
        } else {
            output::print(outline.text())?;
        }
        warnings.iter().for_each(|warning| output::note(format!("warning: {warning}")));
        Ok(())
    }

    fn refuse(&self, errors: Vec<Value>, failure: Failure) -> Result<(), Failure> {
        if self.json {
            output::print(json!({"valid": false, "errors": errors}))?;
        }
        Err(failure)
    }
}

/// The terms of the loss, and the warnings of the reader and of the solver.
fn examine(problem: &Problem) -> Result<(Vec<Term>, Vec<String>), seamline_trainer::Error> {
    // The terms do not depend on the number of points, and the file may ask for millions.
    let sparse = problem.edit(|specification| {
        let interior = Setting::Given(InteriorPoints::Scattered(16.into()));
        specification.sampling = Sampling { interior, ..Sampling::default() };
        specification.subdomains.values_mut().for_each(|subdomain| subdomain.sampling = Sampling::default());
    });
    let clouds = match problem.convex {
        Some(_) => Vec::new(),
        None => seamline_trainer::collocation_points(sparse.as_ref().unwrap_or(problem), &Options::default())?,
    };
    let verdict = seamline_trainer::doubts_before_training(problem)?;
    let warnings = [verdict.doubts, verdict.notes].concat();
    Ok((clouds.into_iter().map(|(term, _)| term).collect(), warnings))
}

fn draw(problem: &Problem, path: &Path) -> Result<(), Failure> {
    let name = path.display();
    let document = seamline_report::draw_problem(problem, Options::default().seed);
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let contents = match (extension.to_str(), document.figures().first()) {
        _ if problem.convex.is_some() => {
            return Err(Failure::BadInput("`--draw` needs at most 3 coordinates".to_owned()));
        }
        (_, None) => return Err(Failure::BadInput("a problem in time alone has no geometry to draw".to_owned())),
        (Some("svg"), Some((_, figure))) => figure.to_svg(),
        (Some("html"), _) => document.to_html(),
        _ => return Err(Failure::BadInput(format!("expected `--draw` to end in .svg or .html, found `{name}`"))),
    };
    fs::write(path, contents).map_err(|error| Failure::Other(format!("cannot write `{name}`: {error}")))
}

fn fault(diagnostic: &Diagnostic) -> Value {
    let mut object = json!({"message": diagnostic.message(), "help": diagnostic.help()});
    if let Some(location) = diagnostic.location() {
        object["file"] = json!(location.file());
        object["line"] = json!(location.line());
        object["column"] = json!(location.column());
    }
    object
}
