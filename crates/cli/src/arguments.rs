//! The command line, and its help.

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Args, Parser, Subcommand, ValueEnum};
use whyplan_model::store::Values;
use whyplan_report::Acceptance;

use crate::gate;

const INPUTS: &str = "A saved plan, plan JSON, plan text or a log, a state, .tf files or their folder, an archive \
    of these, or - for standard input. Several plans come oldest first";

const NO_INPUT: &str = "With none, every saved plan below the current folder";

const VAR_FILE: &str = "A file that terraform plan was given with -var-file. Without it, whyplan looks for the files \
    that give the plan's values";

const BASE: &str = "The sources from before the edit, to name each edit: a folder, an archive, an earlier saved \
    plan, a unified diff, or a git revision such as origin/main";

const EXAMPLES: &str = "\
Examples:
  terraform plan -out tfplan && whyplan explain --base origin/main
  terraform show -json tfplan | whyplan explain - .
  whyplan explain ci.log --format markdown
  whyplan redact tfplan -o redacted.json
  whyplan html tfplan -o plan.html

Exit status: 0 explained, 1 --fail-on matched, 2 refused, or --fail-on was given no whole plan.";

const EXPLAIN_EXAMPLES: &str = "\
Examples:
  whyplan explain --base origin/main           every saved plan below this folder, with the edits of this branch
  whyplan explain tfplan                       a saved plan holds its sources, so it tells the most
  whyplan explain plan.json .                  plan JSON, with the sources in this folder
  whyplan explain tfplan --why aws_instance.a  only the chain that leads to one resource
  whyplan explain before.json after.json       two plans, compared
  whyplan explain tfplan --format markdown >> \"$GITHUB_STEP_SUMMARY\"
  whyplan explain tfplan --base origin/main --fail-on danger,unexplained
  whyplan explain tfplan --format patch | git -C \"$(git rev-parse --show-toplevel)\" apply

Exit status: 0 explained, 1 --fail-on matched, 2 refused, or --fail-on was given no whole plan.";

const PREDICT_EXAMPLES: &str = "\
Examples:
  whyplan predict tfplan .                                  the plan after the edits that you have made since
  whyplan predict tfplan --var region=eu-west-2             the same sources, with another value
  whyplan predict terraform.tfstate . --base origin/main    the plan of a branch, from a state

Exit status: 0 predicted, 1 --fail-on matched, 2 refused, or --fail-on cannot tell.";

const EVAL_EXAMPLES: &str = "\
Examples:
  whyplan eval tfplan -e local.tags
  whyplan eval tfplan --in module.vpc -e 'cidrsubnet(var.cidr, 8, 1)'
  whyplan eval . -e 'keys(var.services)' --format json

An expression that fails does not fail the command.";

const UNVOUCHED: &str = "Also show the values of types whose sensitive attributes neither the plan nor a table tells";

/// Explains why a Terraform or OpenTofu plan changes each resource.
#[derive(Parser)]
#[command(name = "whyplan", version, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Trace each change to its cause, and name the traps
    #[command(after_help = EXPLAIN_EXAMPLES)]
    Explain {
        #[arg(value_name = "INPUT", help = format!("{INPUTS}. {NO_INPUT}"))]
        inputs: Vec<PathBuf>,
        #[arg(long, value_name = "BEFORE", help = BASE)]
        base: Option<PathBuf>,
        #[arg(long = "var-file", value_name = "FILE", help = VAR_FILE)]
        var_files: Vec<PathBuf>,
        #[command(flatten)]
        report: ReportFlags,
    },
    /// Report the plan that Terraform would make of edited sources, with no init, provider or credentials
    #[command(after_help = PREDICT_EXAMPLES)]
    Predict {
        /// A saved plan, or a state
        baseline: PathBuf,
        /// The edited sources: the root module's folder, or one that holds it and its modules
        sources: Vec<PathBuf>,
        /// The sources that the state was applied from: a folder, an archive, a diff, or a git revision. With a saved
        /// plan, the sources from before its edits
        #[arg(long, value_name = "BEFORE")]
        base: Option<PathBuf>,
        /// Set a root variable, as terraform plan -var does. It wins over every file
        #[arg(long = "var", value_name = "NAME=VALUE", value_parser = assignment)]
        variables: Vec<(String, String)>,
        /// Read variables from this file, as terraform plan -var-file does
        #[arg(long = "var-file", value_name = "FILE")]
        var_files: Vec<PathBuf>,
        /// Replace this instance, as terraform plan -replace does
        #[arg(long, value_name = "ADDRESS")]
        replace: Vec<String>,
        #[command(flatten)]
        report: ReportFlags,
    },
    /// Evaluate expressions against a plan or its sources, with no init and no credentials
    #[command(after_help = EVAL_EXAMPLES)]
    Eval {
        #[arg(value_name = "INPUT", required = true, help = INPUTS)]
        inputs: Vec<PathBuf>,
        /// An expression of the Terraform language; may be given several times
        #[arg(short, long = "expression", value_name = "TEXT", required = true, allow_hyphen_values = true)]
        expressions: Vec<String>,
        /// The module instance to evaluate in, such as module.app["web"]; the root module if left out
        #[arg(long = "in", value_name = "MODULE_ADDRESS", default_value = "", hide_default_value = true)]
        module: String,
        #[arg(long = "var-file", value_name = "FILE", help = VAR_FILE)]
        var_files: Vec<PathBuf>,
        /// The form of the values
        #[arg(short, long, value_enum, default_value_t = ValueForm::Text)]
        format: ValueForm,
        #[arg(long, help = UNVOUCHED)]
        unvouched_values: bool,
    },
    /// Print a plan JSON with stand-ins for its values, to attach to a bug report
    #[command(after_help = "Example:\n  whyplan redact tfplan -o redacted.json")]
    Redact {
        #[arg(value_name = "INPUT", required = true, help = INPUTS)]
        inputs: Vec<PathBuf>,
        /// Write to this file instead of standard output
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Write the viewer and the plan, with what it masks taken out, as one HTML file
    #[command(after_help = "Example:\n  whyplan html tfplan -o plan.html")]
    Html {
        #[arg(value_name = "INPUT", help = format!("{INPUTS}. {NO_INPUT}"))]
        inputs: Vec<PathBuf>,
        #[arg(long, value_name = "BEFORE", help = BASE)]
        base: Option<PathBuf>,
        #[arg(long = "var-file", value_name = "FILE", help = VAR_FILE)]
        var_files: Vec<PathBuf>,
        #[command(flatten)]
        values: ValueFlags,
        /// Write to this file instead of standard output
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Show the plan in your browser, masked as the HTML file is, and leave no copy behind
    #[command(after_help = "Example:\n  whyplan open tfplan --base origin/main")]
    Open {
        #[arg(value_name = "INPUT", help = format!("{INPUTS}. {NO_INPUT}"))]
        inputs: Vec<PathBuf>,
        #[arg(long, value_name = "BEFORE", help = BASE)]
        base: Option<PathBuf>,
        #[arg(long = "var-file", value_name = "FILE", help = VAR_FILE)]
        var_files: Vec<PathBuf>,
    },
    /// Print the script that completes whyplan's commands and flags in a shell
    #[command(after_help = "Example:\n  source <(whyplan completions bash)")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct ReportFlags {
    #[command(flatten)]
    pub values: ValueFlags,
    /// The form of the report
    #[arg(short, long, value_enum, default_value_t = Form::Text)]
    pub format: Form,
    /// Exit with status 1 on a finding of such a severity or rule, on such an action, on a change that is
    /// not from this change (unexplained), on drift, or on a finding that this change accepts (self-accepted)
    #[arg(long, value_name = "WHAT,...", value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(gate::names()))]
    pub fail_on: Vec<String>,
    /// Print only the chain that leads to this resource, block or module
    #[arg(long, value_name = "ADDRESS", conflicts_with = "format")]
    pub why: Option<String>,
    /// List the findings of a rule as accepted, and let them pass --fail-on; with a unit or an address, only those there
    #[arg(long, value_name = "[UNIT:]RULE[=ADDRESS]", value_parser = Acceptance::from_flag)]
    pub accept: Vec<Acceptance>,
    /// When to colour the text; auto means on a terminal, unless NO_COLOR is set
    #[arg(long, value_name = "WHEN", value_enum, default_value_t = Colour::Auto)]
    pub color: Colour,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.into(), value.into())).ok_or("write it as NAME=VALUE")
}

#[derive(Args, Clone, Copy)]
pub struct ValueFlags {
    /// Leave out every value but booleans and lone digits; addresses and attribute names stay
    #[arg(long, conflicts_with = "unvouched_values")]
    without_values: bool,
    #[arg(long, help = UNVOUCHED)]
    unvouched_values: bool,
}

impl From<ValueFlags> for Values {
    fn from(flags: ValueFlags) -> Values {
        match (flags.without_values, flags.unvouched_values) {
            (true, _) => Values::None,
            (false, true) => Values::All,
            (false, false) => Values::Vouched,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Form {
    Text,
    #[value(alias = "md")]
    Markdown,
    Json,
    Svg,
    Mermaid,
    Github,
    Sarif,
    Patch,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Colour {
    Auto,
    Always,
    Never,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ValueForm {
    Text,
    Json,
}
