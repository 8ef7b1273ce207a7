//! Stands in for `wasm-bindgen-cli`, whose dependencies our lock file would not pin. It takes only what Trunk passes.

use std::path::PathBuf;

use clap::{CommandFactory, FromArgMatches, Parser};
use wasm_bindgen_cli_support::Bindgen;

#[derive(Parser)]
#[command(name = "wasm-bindgen")]
struct Arguments {
    input: PathBuf,
    #[arg(long, value_parser = ["no-modules"])]
    target: String,
    #[arg(long)]
    out_dir: PathBuf,
    #[arg(long)]
    out_name: String,
    #[arg(long)]
    no_typescript: bool,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Trunk compares this with the library's version in the lock file.
    let version = wasm_bindgen_shared::version().leak().split(' ').next().unwrap_or_default();
    let arguments = Arguments::from_arg_matches(&Arguments::command().version(version).get_matches())?;
    let mut bindgen = Bindgen::new();
    bindgen.input_path(arguments.input).out_name(&arguments.out_name).typescript(!arguments.no_typescript);
    Ok(bindgen.no_modules(true)?.generate(arguments.out_dir)?)
}
