//! The `whyplan` program.

mod arguments;
mod base;
mod gate;
mod inputs;
mod repository;
mod viewer;

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use arguments::{Arguments, Colour, Command, Form, ReportFlags, ValueForm};
use clap::{CommandFactory, Parser};
use repository::Repository;
use whyplan_model::store::Values;
use whyplan_protocol::Format;
use whyplan_report::{Analysis, inert};
use whyplan_session::{File, PlanFlags, Refusal, Session};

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
        Command::Explain { inputs, base, report } => {
            return tell(Session::open(read(&inputs, base.as_deref())?, &mut |_| {}), &inputs, report);
        }
        Command::Predict { baseline, sources, base, variables, var_files, replace, report } => {
            let inputs = [vec![baseline], sources].concat();
            let mut files = inputs::read(&[&inputs[..], &var_files].concat(), &[])?;
            let var_files = files[files.len() - var_files.len()..].iter().map(|file| file.name.clone()).collect();
            files.extend(base.map(|base| base::read(&base, &inputs)).transpose()?.unwrap_or_default());
            return tell(Session::predict(files, &PlanFlags { variables, var_files, replace }), &inputs, report);
        }
        Command::Eval { inputs, expressions, module, format, unvouched_values } => {
            let values = if unvouched_values { Values::All } else { Values::Vouched };
            let latest = open(inputs::read(&inputs, &expressions)?, values)?
                .analysis()
                .plans()
                .last()
                .ok_or("The input holds no plan.")?;
            let text = match format {
                ValueForm::Text => latest.evaluate_as_text(&module, &expressions),
                ValueForm::Json => latest.evaluate_as_json(&module, &expressions),
            };
            write(&text.map_err(|why| why.to_string())?, None)?;
        }
        Command::Redact { inputs, output } => {
            // It replaces every value anyway.
            let session = open(read(&inputs, None)?, Values::All)?;
            let redacted = session.export(None, Format::RedactedPlan, None).map_err(|why| why.to_string())?;
            write(&redacted.text, output.as_deref())?;
        }
        Command::Html { inputs, base, values, output } => {
            let viewer = viewer::Viewer::built_in()?;
            let session = open(read(&inputs, base.as_deref())?, values.into())?;
            write(&viewer.holding(&session.html_payload()), output.as_deref())?;
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "whyplan", &mut script);
            write(&String::from_utf8_lossy(&script), None)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn tell(session: Result<Session, Refusal>, inputs: &[PathBuf], flags: ReportFlags) -> Result<ExitCode, String> {
    let ReportFlags { values, format, fail_on, accept, color, output } = flags;
    let session = kept(session, values.into())?;
    session.accept(&accept);
    write(&report(session, format, inputs, is_coloured(color, output.as_deref()))?, output.as_deref())?;
    if fail_on.is_empty() { Ok(ExitCode::SUCCESS) } else { judge(session.analysis(), &fail_on) }
}

fn report(session: &Session, form: Form, inputs: &[PathBuf], is_coloured: bool) -> Result<String, String> {
    let (analysis, repository) = (session.analysis(), Repository::around(inputs));
    let locate = |plan: usize, name: &str| repository.path_of(&analysis.bundle().plans[plan].name, name);
    match form {
        Form::Text if is_coloured => Ok(whyplan_report::coloured(analysis)),
        Form::Text => export(session, Format::Text),
        Form::Markdown => export(session, Format::Markdown),
        Form::Json => export(session, Format::Json),
        Form::Svg => export(session, Format::Svg),
        Form::Mermaid => export(session, Format::Mermaid),
        Form::Github => Ok(whyplan_report::github(analysis, &locate)),
        Form::Patch => Ok(whyplan_report::patch(analysis, &locate)),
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

fn read(inputs: &[PathBuf], base: Option<&Path>) -> Result<Vec<File>, String> {
    let beside = if base.is_some() { inputs::value_files_beside(inputs) } else { Vec::new() };
    let mut files = inputs::read(&[inputs, &beside].concat(), &[])?;
    files.extend(base.map(|base| base::read(base, inputs)).transpose()?.unwrap_or_default());
    Ok(files)
}

fn open(files: Vec<File>, values: Values) -> Result<&'static mut Session, String> {
    kept(Session::open(files, &mut |_| {}), values)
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
