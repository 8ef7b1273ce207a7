//! No configuration uses up the stack, the memory or the user's time.

use whyplan_lang::Fault;

use crate::Sources;

/// Locals from `l0` on, each made from the one before.
fn chain(first: &str, next: &str, length: usize) -> Result<whyplan_lang::Val, Fault> {
    let link = |at: usize| format!("l{at} = {}\n", next.replace("PREV", &format!("local.l{}", at - 1)));
    let text =
        format!("variable \"unset\" {{}}\nlocals {{\nl0 = {first}\n{}}}", (1..=length).map(link).collect::<String>());
    Sources::new(&text).evaluate(&format!("local.l{length}"))
}

#[test]
fn values_that_double_are_exhausted() {
    for next in ["[PREV, PREV]", "{ a = PREV, b = PREV }", "jsonencode([PREV, PREV])"] {
        assert!(matches!(chain("\"ab\"", next, 40), Err(Fault::Exhausted)), "{next}");
    }
    assert!(matches!(chain("\"ab\"", "\"${PREV}${PREV}\"", 40), Err(Fault::Exhausted)));
    assert!(matches!(chain("3", "PREV * PREV", 40), Err(Fault::Exhausted)));
}

#[test]
fn branches_that_share_a_value_cost_it_once() {
    assert_eq!(chain("\"a\"", "PREV == \"\" ? PREV : PREV", 40).unwrap().as_str(), Some("a"));
    assert!(chain("var.unset", "var.unset ? PREV : upper(PREV)", 40).unwrap().is_unknown());
}

#[test]
fn a_deep_chain_ends_without_using_up_the_stack() {
    assert_eq!(chain("0", "PREV + 1", 60).unwrap().to_text().unwrap(), "60");
    for next in
        ["PREV", "[for x in [1] : PREV][0]", "try(merge({ a = PREV }).a)", "templatestring(\"$${x}\", { x = PREV })"]
    {
        assert!(matches!(chain("1", next, 2_000), Err(Fault::Exhausted)), "{next}");
    }
    let looping = Sources::new("").with_file("a.tftpl", "${templatefile(\"a.tftpl\", {})}");
    assert!(matches!(looping.evaluate("templatefile(\"a.tftpl\", {})"), Err(Fault::Exhausted)));
}

#[test]
fn a_function_is_stopped_before_it_makes_too_much() {
    let aliases: String = (1..40).map(|at| format!("a{at}: &a{at} [*a{0}, *a{0}]\\n", at - 1)).collect();
    let greedy = [
        "format(\"%999999999999s\", 1)",
        "format(\"%.999999999f\", 1)",
        "indent(1e9, \"a\\nb\")",
        "setproduct(range(1000), range(1000), range(1000))",
        "replace(format(\"%99999s\", 1), \" \", format(\"%99999s\", 1))",
        "join(format(\"%999999s\", 1), range(1000))",
        "regex(\"((a{1000}){1000}){1000}\", \"a\")",
        &format!("jsondecode(\"{}{}\")", "[".repeat(500), "]".repeat(500)),
        &format!("yamldecode(\"a0: &a0 1\\n{aliases}\")"),
    ];
    for expression in greedy {
        assert!(matches!(Sources::new("").evaluate(expression), Err(Fault::Exhausted)), "{expression}");
    }
}

#[test]
fn no_function_panics_whatever_it_is_given() {
    const ATOMS: &str = r#"null | true | 0 | 1 | -1 | 2 | 0.5 | 33 | 128 | 1e30 | -9223372036854775808 | "" | "a" | "é😀"
        | "%s%5.2d%[0]v" | "%-08.3g" | "%v" | "/(é*)[/" | "/é*/" | "\\Q\\" | "[[:a" | "{a,[" | "**" | "0.0.0.0/0" | "::/0"
        | "10.0.0.0/32" | "9999-12-31T23:59:59-23:59" | "0000-01-01T00:00:00Z" | "-2000000h" | "MMM 'Z" | "a: [&x é" | "a,\"b\n1"
        | "UTF-16LE" | "AA==" | "$${" | [] | {} | [null] | [1, "a", []] | ["a", var.text] | toset([var.text, "a"]) | { a = var.any }
        | tolist(null) | var.any | var.text | var.list | "a${var.text}" | try([var.text]) | merge(var.any, { a = 1 }) | sensitive([1])"#;
    let sources =
        Sources::new("variable any {}\nvariable text { type = string }\nvariable list { type = list(string) }");
    let (atoms, table): (Vec<_>, _) =
        (ATOMS.split(" | ").map(str::trim).collect(), include_str!("../../src/functions/table.rs"));
    let names: Vec<_> =
        table.lines().filter_map(|line| Some(line.trim().strip_prefix('"')?.split_once("\" =>")?.0)).collect();
    assert!(names.len() > 110 && names.iter().all(|name| whyplan_lang::is_function(name)));
    let (mut random, mut values) = (fastrand::Rng::with_seed(10), 0);
    for name in names.iter().flat_map(|name| [name; 100]) {
        let arguments: Vec<_> = (0..random.usize(1..4)).map(|_| atoms[random.usize(..atoms.len())]).collect();
        values += usize::from(sources.evaluate(&format!("{name}({})", arguments.join(", "))).is_ok());
    }
    assert!(values > 1_000, "only {values} calls gave a value");
}
