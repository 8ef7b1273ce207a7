//! Tells a file's form and reads it into the model.

pub mod hcl;
mod intake;
mod json;
mod limits;
pub mod saved;
pub mod sources;
mod text;

use whyplan_model::Bundle;

pub use intake::{File, Intake, Refusal};

/// Reads the files of one drop or one command, which belong together.
pub fn load(files: Vec<File>) -> Result<Bundle, Refusal> {
    load_with_progress(files, &mut |_| {})
}

/// [`load`], which also tells now and then what fraction of the input has been read.
pub fn load_with_progress(files: Vec<File>, progress: &mut dyn FnMut(f32)) -> Result<Bundle, Refusal> {
    let mut intake = Intake::default();
    let mut plans = Vec::new();
    for file in &files {
        match json::read(&file.name, &file.bytes) {
            Ok(plan) => plans.push(plan),
            Err(_) => plans.extend(text::read(&file.name, &String::from_utf8_lossy(&file.bytes), &mut intake)?),
        }
        progress(plans.len() as f32 / files.len() as f32);
    }
    for instance in plans.iter().flat_map(|plan| &plan.instances) {
        intake.secrets.add_marked(instance.before.get());
        intake.secrets.add_marked(instance.after.get());
    }
    let secrets = intake.secrets.build();
    intake.literals.conceal(&secrets, &mut intake.documents);
    Ok(Bundle { plans, documents: intake.documents, secrets, warnings: intake.warnings })
}
