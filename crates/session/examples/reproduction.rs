//! Prints how many of a saved plan's known arguments the evaluator reproduces, and those that it does not.
//!
//!     cargo run --release -p whyplan-session --example reproduction -- PLAN...

use std::error::Error;

use whyplan_import::{File, load};

fn main() -> Result<(), Box<dyn Error>> {
    let (mut checked, mut missed) = (0, 0);
    for path in std::env::args().skip(1) {
        let bundle = load(vec![File::new(&*path, std::fs::read(&path)?)])?;
        for plan in &bundle.plans {
            let result = whyplan_explain::reproduction(&bundle, plan);
            result.missed.iter().for_each(|(id, name)| println!("{path}: {}.{name}", plan[*id].address));
            (checked, missed) = (checked + result.checked, missed + result.missed.len());
        }
    }
    println!("{} of {checked} arguments are reproduced.", checked - missed);
    Ok(())
}
