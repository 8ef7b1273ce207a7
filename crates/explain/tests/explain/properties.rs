//! What must hold of every explanation, on random plans and on the shapes that strain it.

use std::collections::BTreeSet;
use std::fmt::Write;

use whyplan_explain::{Switch, chain, without};
use whyplan_model::Bundle;

use crate::sketch::{as_json, as_text, explained, id, with_sources};

/// A random configuration and its plan, with the true roots of each change.
fn random_case(rng: &mut fastrand::Rng) -> (String, Vec<String>, Vec<BTreeSet<String>>) {
    let (mut hcl, mut sketch, mut roots) = (String::new(), Vec::new(), Vec::<BTreeSet<String>>::new());
    let mut renewed_by: Vec<BTreeSet<String>> = Vec::new();
    for at in 0..rng.usize(3..14) {
        let (mut arguments, mut line) = (String::new(), String::new());
        let (mut all, mut forcing) = (BTreeSet::new(), BTreeSet::new());
        if rng.u8(..4) == 0 {
            line += " | size = 1 -> 2!";
            forcing.insert(format!("x_part.p{at}"));
        }
        for from in (0..at).filter(|_| rng.u8(..4) == 0).collect::<Vec<_>>() {
            let (forces, mut read) = (rng.bool(), format!("x_part.p{from}.id"));
            if rng.bool() {
                writeln!(hcl, "locals {{ v{at}_{from} = {read} }}").unwrap();
                read = format!("local.v{at}_{from}");
            }
            writeln!(arguments, "ref{from} = {read}").unwrap();
            let change = if renewed_by[from].is_empty() {
                ""
            } else if forces {
                " -> ?!"
            } else {
                " -> ?"
            };
            write!(line, " | ref{from} = \"part-{from:08}\"{change}").unwrap();
            if forces { &mut forcing } else { &mut all }.extend(renewed_by[from].clone());
        }
        all.extend(forcing.clone());
        let (marker, id) = if !forcing.is_empty() {
            ("-/+", " -> ?")
        } else if all.is_empty() {
            ("=", "")
        } else {
            ("~", "")
        };
        writeln!(hcl, "resource \"x_part\" \"p{at}\" {{\nsize = 2\n{arguments}}}").unwrap();
        sketch.push(format!("{marker} x_part.p{at} | id = \"part-{at:08}\"{id}{line}"));
        renewed_by.push(forcing);
        roots.push(all);
    }
    (hcl, sketch, roots)
}

fn assert_coherent(bundle: &Bundle) {
    let (plan, explanation) = (&bundle.plans[0], explained(bundle));
    let position = |id| explanation.order.iter().position(|&each| each == id).unwrap();
    assert!(explanation.edges.iter().all(|edge| position(edge.from) < position(edge.to)));
    for (id, _) in plan.changes() {
        assert!(!explanation.story(id).roots.is_empty() && !chain(bundle, plan, &explanation, id).is_empty());
    }
    let every_cause: Vec<_> = (0..explanation.causes.len()).map(Switch::Cause).collect();
    assert_eq!(without(bundle, plan, &explanation, &every_cause).gone.len(), plan.changes().count());
    assert_eq!(without(bundle, plan, &explanation, &[]).gone, []);
}

#[test]
fn every_form_finds_the_true_roots_in_any_order() {
    for seed in 0..60 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (hcl, mut lines, truth) = random_case(&mut rng);
        rng.shuffle(&mut lines);
        let sketch = lines.join("\n");
        for bundle in [with_sources(&hcl, &sketch), as_json(&hcl, &sketch), as_text(&sketch)] {
            let explanation = explained(&bundle);
            for (at, expected) in truth.iter().enumerate() {
                let roots = &explanation.story(id(&bundle, &format!("x_part.p{at}"))).roots;
                let named: BTreeSet<_> = roots.iter().map(|&root| bundle.plans[0][root].address.to_string()).collect();
                assert_eq!(&named, expected, "seed {seed}, {:?}, p{at}\n{sketch}", bundle.plans[0].form);
            }
            assert_coherent(&bundle);
        }
    }
}

#[test]
fn values_that_match_in_circles_still_give_a_coherent_answer() {
    for seed in 0..200 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let count = rng.usize(2..8);
        let line = |at: usize| {
            let marker = ["-/+", "-/+", "~", "+", "-"][rng.usize(..5)];
            let (first, second) = (rng.usize(..count), rng.usize(..count));
            format!(
                "{marker} x_part.p{at} | id = \"part-{at:08}\" -> ? | part_id = \"part-{first:08}\" -> ?! | b = \"part-{second:08}\" -> ?\n"
            )
        };
        assert_coherent(&as_text(&(0..count).map(line).collect::<String>()));
    }
}

#[test]
fn a_long_chain_needs_no_deep_stack() {
    let link =
        |at: usize| format!("-/+ x_part.p{at} | id = \"part-{at:08}\" -> ? | parent = \"part-{:08}\" -> ?!\n", at - 1);
    let sketch = "-/+ x_part.p0 | id = \"part-00000000\" -> ? | size = 1 -> 2!\n".to_owned()
        + &(1..5000).map(link).collect::<String>();
    let on_small_stack = std::thread::Builder::new().stack_size(256 * 1024).spawn(move || {
        let bundle = as_text(&sketch);
        chain(&bundle, &bundle.plans[0], &explained(&bundle), id(&bundle, "x_part.p4999")).len()
    });
    assert_eq!(on_small_stack.unwrap().join().unwrap(), 5000);
}

#[test]
fn all_reading_all_gives_a_linear_number_of_edges_and_says_so() {
    let hcl = r#"
        resource "x_net" "n" { count = 300 }
        resource "x_app" "a" {
          count = 300
          nets  = sha1(join(",", x_net.n[*].id))
        }"#;
    let pair = |at| {
        format!("-/+ x_net.n[{at}] tainted | id = \"net-{at:08}\" -> ?\n~ x_app.a[{at}] | nets = \"digest\" -> ?\n")
    };
    let sketch: String = (0..300).map(pair).collect();
    for bundle in [with_sources(hcl, &sketch), as_json(hcl, &sketch)] {
        let explanation = explained(&bundle);
        assert!(explanation.edges.len() < 6000, "{} edges", explanation.edges.len());
        assert_eq!(explanation.story(id(&bundle, "x_app.a[0]")).incoming.len(), 300);
        let doubt = explanation.story(id(&bundle, "x_app.a[299]")).doubts[0].to_string();
        assert_eq!(doubt, "It reads many of the 300 instances of x_net.n. Only a few are listed.");
    }
}
