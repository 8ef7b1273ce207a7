//! Compares sources with the configuration in a plan. The plan wins, for just the argument or block that differs.

use std::collections::BTreeMap;

use whyplan_lang::constant;
use whyplan_model::{
    Argument, Body, Config, Expr, ExprKind, Fidelity, Module, ModuleCall, NestedBlock, Output, Plan, Reference, Repeat,
    Resource, Str, Variable, qualified,
};

use super::agree;
use super::root::Fit;

pub fn with_configuration(fit: &mut Fit, planned: &Config, plan: &Plan) {
    let release = plan.tool.as_ref().and_then(|tool| tool.release()).unwrap_or_default();
    fit.config.modules.retain(|path, _| planned.modules.contains_key(path));
    for (path, theirs) in &planned.modules {
        let Some(ours) = fit.config.modules.get_mut(path) else {
            fit.config.modules.insert(path.clone(), theirs.clone());
            continue;
        };
        let is_whole = !fit.incomplete.contains(path);
        Comparison { path, release, is_whole, disagreements: &mut fit.disagreements }
            .module(std::rc::Rc::make_mut(ours), theirs);
    }
}

struct Comparison<'a> {
    path: &'a str,
    release: (u32, u32),
    /// A block that the sources lack is news.
    is_whole: bool,
    disagreements: &'a mut Vec<String>,
}

/// The names of the parts in which a block differed.
type Differences = Vec<Str>;

impl Comparison<'_> {
    fn module(&mut self, ours: &mut Module, theirs: &Module) {
        let release = self.release;
        // Terraform's plan JSON leaves these out.
        let unlisted = |name: &Str| name.starts_with("ephemeral.") && !theirs.resources.contains_key(name);
        let ephemeral: Vec<_> = ours.resources.extract_if(.., |name, _| unlisted(name)).collect();
        self.blocks("", &mut ours.resources, &theirs.resources, |ours, theirs| resource(ours, theirs, release));
        ours.resources.extend(ephemeral);
        self.blocks("module.", &mut ours.calls, &theirs.calls, |ours, theirs| call(ours, theirs, release));
        self.blocks("var.", &mut ours.variables, &theirs.variables, variable);
        self.blocks("output.", &mut ours.outputs, &theirs.outputs, output);
        if theirs.fidelity == Fidelity::Source {
            self.blocks("local.", &mut ours.locals, &theirs.locals, |ours, theirs| argument("", ours, theirs));
        }
    }

    fn blocks<T: Clone>(
        &mut self,
        prefix: &str,
        ours: &mut BTreeMap<Str, T>,
        theirs: &BTreeMap<Str, T>,
        settle: impl Fn(&mut T, &T) -> Differences,
    ) {
        let mut note = |name: &str, part: &str| {
            let address = qualified(self.path, &format!("{prefix}{name}"));
            self.disagreements.push(if part.is_empty() { address } else { format!("{address}.{part}") });
        };
        ours.extract_if(.., |name, _| !theirs.contains_key(name)).for_each(|(name, _)| note(&name, ""));
        for (name, planned) in theirs {
            if let Some(written) = ours.get_mut(name) {
                settle(written, planned).iter().for_each(|part| note(name, part));
            } else {
                ours.insert(name.clone(), planned.clone());
                if self.is_whole {
                    note(name, "");
                }
            }
        }
    }
}

fn resource(ours: &mut Resource, theirs: &Resource, release: (u32, u32)) -> Differences {
    let mut differences = body(&mut ours.body, &theirs.body, release);
    differences.extend(repeat(&mut ours.repeat, theirs.repeat.as_ref()));
    differences.extend(depends_on(&mut ours.depends_on, &theirs.depends_on));
    if !differences.is_empty() {
        ours.fidelity = ours.fidelity.min(theirs.fidelity);
    }
    differences
}

fn call(ours: &mut ModuleCall, theirs: &ModuleCall, release: (u32, u32)) -> Differences {
    let mut inputs = Body { arguments: std::mem::take(&mut ours.inputs), blocks: Vec::new() };
    let mut differences = body(&mut inputs, &Body { arguments: theirs.inputs.clone(), blocks: Vec::new() }, release);
    ours.inputs = inputs.arguments;
    differences.extend(repeat(&mut ours.repeat, theirs.repeat.as_ref()));
    if release >= (0, 14) {
        differences.extend(depends_on(&mut ours.depends_on, &theirs.depends_on));
    }
    differences
}

fn variable(ours: &mut Variable, theirs: &Variable) -> Differences {
    ours.sensitive |= theirs.sensitive;
    let Some(recorded) = &theirs.default else { return Vec::new() };
    let values = ours.default.as_ref().and_then(|written| constant(&written.expr).zip(constant(&recorded.expr)));
    let agrees = values.is_none_or(|(written, recorded)| agree::typed_values(&written, &recorded));
    if !agrees || ours.default.is_none() {
        ours.default = Some(recorded.clone());
    }
    if agrees { Vec::new() } else { vec!["default".into()] }
}

fn output(ours: &mut Output, theirs: &Output) -> Differences {
    ours.sensitive |= theirs.sensitive;
    argument("", &mut ours.value, &theirs.value)
}

fn argument(name: &str, ours: &mut Argument, theirs: &Argument) -> Differences {
    if agree::exprs(&ours.expr, &theirs.expr) {
        return Vec::new();
    }
    *ours = theirs.clone();
    vec![name.into()]
}

fn repeat(ours: &mut Option<Repeat>, theirs: Option<&Repeat>) -> Option<Str> {
    let keyword = match (ours.as_ref(), theirs) {
        (Some(a), Some(b)) if a.keyword() == b.keyword() && agree::exprs(&a.argument().expr, &b.argument().expr) => {
            None
        }
        // Plan JSON leaves out an expression of which it has nothing to say, such as `toset(["a"])`.
        (Some(Repeat::Enabled(_)), None) => None,
        (Some(a), None) if is_unrecorded(&a.argument().expr) => None,
        (a, b) => b.or(a).map(Repeat::keyword),
    }?;
    *ours = theirs.cloned();
    Some(keyword.into())
}

fn is_unrecorded(expr: &Expr) -> bool {
    fn calls(expr: &Expr) -> bool {
        expr.walk().any(|part| matches!(part.kind, ExprKind::Call { .. }))
    }
    expr.references().is_empty() && (calls(expr) || constant(expr).is_none())
}

fn depends_on(ours: &mut Vec<Argument>, theirs: &[Argument]) -> Option<Str> {
    let all = |list: &[Argument]| -> Vec<Reference> { list.iter().flat_map(|each| each.expr.references()).collect() };
    (!agree::references(&all(ours), &all(theirs))).then(|| {
        *ours = theirs.to_vec();
        "depends_on".into()
    })
}

/// What a body sets under one name.
#[derive(Clone, Default)]
struct Setting {
    argument: Option<Argument>,
    blocks: Vec<NestedBlock>,
}

fn settings(body: Body) -> BTreeMap<Str, Setting> {
    let setting = |argument| Setting { argument: Some(argument), blocks: Vec::new() };
    let mut settings: BTreeMap<_, _> = body.arguments.into_iter().map(|(name, each)| (name, setting(each))).collect();
    body.blocks.into_iter().for_each(|block| settings.entry(block.name.clone()).or_default().blocks.push(block));
    settings
}

fn body(ours: &mut Body, theirs: &Body, release: (u32, u32)) -> Differences {
    let (mut written, mut recorded) = (settings(std::mem::take(ours)), settings(theirs.clone()));
    recorded.keys().for_each(|name| _ = written.entry(name.clone()).or_default());
    let mut differences = Vec::new();
    for (name, mut setting) in written {
        if !settle(&name, &mut setting, recorded.remove(&name).unwrap_or_default(), release) {
            differences.push(name.clone());
        }
        ours.arguments.extend(setting.argument.map(|argument| (name, argument)));
        ours.blocks.extend(setting.blocks);
    }
    differences
}

/// Returns whether the two agreed.
fn settle(name: &Str, ours: &mut Setting, theirs: Setting, release: (u32, u32)) -> bool {
    if !theirs.blocks.is_empty()
        && let Some(blocks) = ours.argument.as_ref().and_then(|argument| as_blocks(name, argument))
    {
        *ours = Setting { argument: None, blocks };
    }
    // Plan JSON has no dynamic blocks.
    let has_dynamic = theirs.blocks.iter().any(|block| block.dynamic.is_some());
    let mut listed: Vec<_> = ours.blocks.iter_mut().filter(|block| has_dynamic || block.dynamic.is_none()).collect();
    let agrees = match (&ours.argument, &theirs.argument) {
        (Some(a), Some(b)) => agree::exprs(&a.expr, &b.expr),
        (Some(_), None) => false,
        // An attribute may be written as blocks, and an empty block looks like an expression.
        (None, Some(b)) => {
            let blocks = Body { arguments: BTreeMap::new(), blocks: ours.blocks.clone() };
            !blocks.blocks.is_empty() && agree::covers(&blocks.references(), &b.expr.references())
        }
        (None, None) if listed.len() == theirs.blocks.len() => {
            let pairs = listed.iter_mut().zip(&theirs.blocks);
            return pairs.map(|(a, b)| body(&mut a.body, &b.body, release).len()).sum::<usize>() == 0;
        }
        // Before 1.1, plan JSON has no attributes that are written as blocks.
        (None, None) => theirs.blocks.is_empty() && release < (1, 1),
    };
    if !agrees {
        ours.blocks.retain(|block| block.dynamic.is_some() && !has_dynamic && theirs.argument.is_none());
        ours.blocks.extend(theirs.blocks);
        ours.argument = theirs.argument;
    }
    agrees
}

/// `.tf.json` writes nested blocks as objects, which only the plan tells from arguments.
fn as_blocks(name: &Str, argument: &Argument) -> Option<Vec<NestedBlock>> {
    let block = |expr: &Expr| {
        let ExprKind::Object(members) = &expr.kind else { return None };
        let member = |(key, value): &(Expr, Expr)| {
            Some((constant(key)?.as_str()?.into(), Argument { expr: value.clone(), span: argument.span }))
        };
        let arguments = members.iter().map(member).collect::<Option<_>>()?;
        Some(NestedBlock {
            name: name.clone(),
            body: Body { arguments, blocks: Vec::new() },
            dynamic: None,
            span: expr.span,
        })
    };
    match &argument.expr.kind {
        ExprKind::Tuple(items) => items.iter().map(block).collect(),
        _ => block(&argument.expr).map(|block| vec![block]),
    }
}
