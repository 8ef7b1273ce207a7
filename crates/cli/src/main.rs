//! The `whyplan` program.

mod arguments;
mod folder;
mod gate;
mod git;
mod inputs;
mod repository;
mod showing;
mod viewer;

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use arguments::{Arguments, Colour, Command, Form, ReportFlags, ValueForm};
use clap::{CommandFactory, Parser};
use inputs::Inputs;
use repository::Repository;
use whyplan_model::store::Values;
use whyplan_protocol::Format;
use whyplan_report::{Analysis, inert};
use whyplan_session::{PlanFlags, Refusal, Session};

const MATCHED: u8 = 1;
const REFUSED: u8 = 2;

fn main() -> ExitCode {
    run(Arguments::parse().command).unwrap_or_else(|message| {
        complain(&message);
        ExitCode::from(REFUSED)
    })
}

fn run(command: Command) -> Result<ExitCode, String> {
    match command {
        Command::Explain { inputs, base, var_files, report } => {
            let inputs = inputs::read(&inputs, &var_files, base.as_deref())?;
            let repository = Repository::around(&inputs);
            return tell(Session::open_in(&inputs.checkout, inputs.files, &mut |_| {}), &repository, report);
        }
        Command::Predict { baseline, sources, base, variables, var_files, replace, report } => {
            let inputs = inputs::read(&[vec![baseline], sources].concat(), &var_files, base.as_deref())?;
            let (repository, flags) = (Repository::around(&inputs), PlanFlags { variables, replace });
            return tell(Session::predict(&inputs.checkout, inputs.files, &flags), &repository, report);
        }
        Command::Eval { inputs, expressions, module, var_files, format, unvouched_values } => {
            let values = if unvouched_values { Values::All } else { Values::Vouched };
            let mut inputs = inputs::read(&inputs, &var_files, None)?;
            inputs.checkout.expressions.clone_from(&expressions);
            let analysis = open(inputs, values)?.analysis();
            analysis.bundle().warnings.iter().for_each(|warning| complain(&warning.to_string()));
            let latest = analysis.given_plans().last().ok_or("The input holds no plan.")?;
            let text = match format {
                ValueForm::Text => latest.evaluate_as_text(&module, &expressions),
                ValueForm::Json => latest.evaluate_as_json(&module, &expressions),
            };
            write(&text.map_err(|why| why.to_string())?, None)?;
        }
        Command::Redact { inputs, output } => {
            // It replaces every value anyway.
            let session = open(inputs::read(&inputs, &[], None)?, Values::All)?;
            let redacted = session.export(None, Format::RedactedPlan, None).map_err(|why| why.to_string())?;
            write(&redacted.text, output.as_deref())?;
        }
        Command::Html { inputs, base, var_files, values, output } => {
            let viewer = viewer::Viewer::built_in()?;
            let session = open(inputs::read(&inputs, &var_files, base.as_deref())?, values.into())?;
            write(&viewer.holding(&session.html_payload()), output.as_deref())?;
        }
        Command::Open { inputs, base, var_files } => {
            let viewer = viewer::Viewer::built_in()?;
            let session = open(inputs::read(&inputs, &var_files, base.as_deref())?, Values::Vouched)?;
            showing::show(&viewer.holding(&session.html_payload()), complain)
                .map_err(|error| format!("Cannot show the page: {error}."))?;
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "whyplan", &mut script);
            write(&String::from_utf8_lossy(&script), None)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn tell(session: Result<Session, Refusal>, repository: &Repository, flags: ReportFlags) -> Result<ExitCode, String> {
    let ReportFlags { values, format, fail_on, why, accept, color, output } = flags;
    let session = kept(session, values.into())?;
    session.accept(&accept);
    let text = match why {
        Some(address) => whyplan_report::why(session.analysis(), &address).map_err(|why| why.to_string())?,
        None => report(session, format, repository, is_coloured(color, output.as_deref()))?,
    };
    write(&text, output.as_deref())?;
    if fail_on.is_empty() { Ok(ExitCode::SUCCESS) } else { judge(session.analysis(), &fail_on) }
}

fn report(session: &Session, form: Form, repository: &Repository, is_coloured: bool) -> Result<String, String> {
    let (analysis, locate) = (session.analysis(), |name: &str| repository.path_of(name));
    match form {
        Form::Text if is_coloured => Ok(whyplan_report::coloured(analysis)),
        Form::Text => export(session, Format::Text),
        Form::Markdown => export(session, Format::Markdown),
        Form::Json => export(session, Format::Json),
        Form::Svg => export(session, Format::Svg),
        Form::Mermaid => export(session, Format::Mermaid),
        Form::Github => Ok(whyplan_report::github(analysis, &locate)),
        Form::Patch => {
            let patch = whyplan_report::patch(analysis, &locate);
            if patch.is_empty() {
                complain("No finding has a fix that could be checked as a patch. The text report gives advice.");
            } else if repository.has_paths_outside_here(&patch) {
                complain(
                    "This patch edits files outside this folder, which git apply skips here. Apply it at the top of the repository.",
                );
            }
            Ok(patch)
        }
        Form::Sarif => Ok(whyplan_report::sarif(analysis, &locate)),
    }
}

fn judge(analysis: &Analysis, fail_on: &[String]) -> Result<ExitCode, String> {
    let matches = gate::matches(analysis, fail_on);
    if matches.is_empty() {
        return gate::blind_spot(analysis, fail_on).map_or(Ok(ExitCode::SUCCESS), Err);
    }
    matches.iter().for_each(|line| complain(line));
    Ok(ExitCode::from(MATCHED))
}

fn open(inputs: Inputs, values: Values) -> Result<&'static mut Session, String> {
    kept(Session::open_in(&inputs.checkout, inputs.files, &mut |_| {}), values)
}

/// The session is never freed: that would take a noticeable share of the run on a large plan.
fn kept(session: Result<Session, Refusal>, values: Values) -> Result<&'static mut Session, String> {
    let mut session = session.map_err(|refusal| refusal.to_string())?;
    session.withhold(values);
    Ok(Box::leak(Box::new(session)))
}

fn export(session: &Session, format: Format) -> Result<String, String> {
    session.export(None, format, None).map(|export| export.text).map_err(|why| why.to_string())
}

fn is_coloured(choice: Colour, output: Option<&Path>) -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let is_dumb = std::env::var_os("TERM").is_some_and(|terminal| terminal == "dumb");
    match choice {
        Colour::Always => true,
        Colour::Never => false,
        Colour::Auto => output.is_none() && io::stdout().is_terminal() && !is_set("NO_COLOR") && !is_dumb,
    }
}

fn write(text: &str, output: Option<&Path>) -> Result<(), String> {
    if let Some(path) = output.filter(|&path| path != "-") {
        return std::fs::write(path, text).map_err(|error| format!("Cannot write {}: {error}.", path.display()));
    }
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(format!("Cannot write the output: {error}.")),
        _ => Ok(()),
    }
}

/// Unlike `eprintln!`, it does not panic on a closed pipe.
fn complain(message: &str) {
    let _ = writeln!(io::stderr(), "whyplan: {}", inert(message));
}
