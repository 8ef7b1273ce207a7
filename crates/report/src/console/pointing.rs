//! The expressions in an excerpt of the sources, and their values.

use std::collections::BTreeMap;

use whyplan_lang::{Env, Evaluator, ScopeId};
use whyplan_model::{
    Argument, Body, DocumentId, Expr, ExprKind, InstanceId, Module, ModuleStep, Plan, Repeat, Span, Str,
};
use whyplan_protocol::{Capped, Place, Pointed, Term};

use crate::Explained;
use crate::names::shortened;

/// Instances whose values are compared, to see whether all are alike.
const MOST_TRIED: usize = 50;
const MOST_LINES: usize = 40;
const LONGEST_SOURCE: usize = 120;

/// The expression of an argument.
struct Written<'p> {
    call: &'p str,
    /// The block around it, if it has `count` or `for_each`.
    repeat: Option<(String, &'p Repeat)>,
    expr: &'p Expr,
}

impl Explained<'_> {
    /// In order, for the lines that [`crate::Analysis::excerpt`] shows as they are written.
    pub fn terms(self, place: &Place) -> Option<Vec<Term>> {
        let id = DocumentId(place.document);
        let (document, excerpt) = (self.bundle().documents.get(id)?, self.analysis.excerpt(place)?);
        let shown = document.line_range(excerpt.lines.first()?.number)?.start
            ..document.line_range(excerpt.lines.last()?.number)?.end;
        let mut spans = BTreeMap::new();
        for written in written_in(self.plan, id, &shown) {
            let found = self_contained(written.expr).into_iter().filter_map(|expr| expr.span);
            spans.extend(found.map(|span| ((span.start, std::cmp::Reverse(span.end)), span)));
        }
        // Outer expressions come first, so inner ones paint over them.
        let mut owners: Vec<Option<Span>> = vec![None; shown.len()];
        for span in spans.into_values() {
            let offset = |at: usize| at.clamp(shown.start, shown.end) - shown.start;
            owners[offset(span.start)..offset(span.end.max(span.start))].fill(Some(span));
        }
        let mut terms = Vec::new();
        for line in &excerpt.lines {
            let (range, text) =
                (document.line_range(line.number)?, line.pieces.iter().map(|it| &it.text[..]).collect::<String>());
            if document.text[range.clone()].trim_end_matches('\r') != text {
                continue;
            }
            let mut start = text.len() - text.trim_start().len();
            for run in owners[range.start - shown.start..][start..text.len()].chunk_by(PartialEq::eq) {
                let expression =
                    run[0].map(|it| Place { document: id.0, start: it.start, end: it.end, label: String::new() });
                terms.extend(expression.map(|expression| Term {
                    line: line.number,
                    start,
                    end: start + run.len(),
                    expression,
                }));
                start += run.len();
            }
        }
        Some(terms)
    }

    /// `place` is the expression of a [`Term`].
    pub fn pointed(self, place: &Place, from: Option<InstanceId>) -> Option<Pointed> {
        let span = Span { document: DocumentId(place.document), start: place.start, end: place.end };
        let source = self.bundle().documents.get(span.document)?.text.get(span.start..span.end)?;
        let is_hidden = !self.analysis.hidden_in(span, self.bundle().withheld(span)).is_empty();
        let source =
            if is_hidden { "This expression".into() } else { source.split_whitespace().collect::<Vec<_>>().join(" ") };
        let (mut values, mut count) = (Vec::new(), 0);
        let holds_origin = |name: &str| {
            let rest = from.and_then(|id| self.plan[id].address.as_str().strip_prefix(name));
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        self.with_evaluator(|evaluator, plan| {
            for written in written_in(plan, span.document, &(span.start..span.end)) {
                let Some(expr) = self_contained(written.expr).into_iter().find(|it| it.span == Some(span)) else {
                    continue;
                };
                for (name, env) in self.instances_around(&written, evaluator) {
                    count += 1;
                    if values.len() < MOST_TRIED || holds_origin(&name) {
                        let outcome =
                            evaluator.evaluate(expr, &env).map_err(|it| self.secrets().mask(it.message()).into());
                        let position = if holds_origin(&name) { 0 } else { values.len() };
                        values.insert(position, (name, self.evaluation(&outcome, MOST_LINES)));
                    }
                }
            }
        });
        if count == values.len() && count > 0 && values.iter().all(|(_, value)| *value == values[0].1) {
            (values, count) = (vec![(String::new(), values.swap_remove(0).1)], 1);
        }
        let values = Capped { more: count - values.len(), items: values };
        Some(Pointed { source: shortened(&source, LONGEST_SOURCE).into_owned(), values })
    }

    fn instances_around<'e>(self, written: &Written<'e>, evaluator: &mut Evaluator<'e>) -> Vec<(String, Env<'e>)> {
        let mut scopes = vec![ScopeId::ROOT];
        for step in ModuleStep::parse_path(written.call).0 {
            scopes =
                scopes.into_iter().flat_map(|it| evaluator.instances_of_call(it, &step.name)).take(10_000).collect();
        }
        let (mut found, repeat) = (Vec::new(), written.repeat.as_ref().map(|(_, repeat)| *repeat));
        for scope in scopes {
            let module = self.module_address(&evaluator.scope(scope).steps);
            for key in evaluator.expansion(scope, repeat).ok().flatten().unwrap_or_else(|| vec![None]) {
                let block = written.repeat.as_ref().map(|(block, _)| block.clone() + &self.key_text(key.as_ref()));
                let name = block.map_or(module.clone(), |block| whyplan_model::qualified(&module, &block));
                found.push((name, Env::within(scope, repeat, key)));
            }
        }
        found
    }
}

/// The arguments that touch these bytes, once for each call of their module.
fn written_in<'p>(plan: &'p Plan, document: DocumentId, bytes: &std::ops::Range<usize>) -> Vec<Written<'p>> {
    let mut found = Vec::new();
    for (call, module) in plan.config.iter().flat_map(|config| &config.modules) {
        each_argument(module, &mut |argument, block| {
            if argument
                .expr
                .span
                .is_some_and(|it| it.document == document && it.start < bytes.end && bytes.start < it.end)
            {
                let repeat = block.map(|(kind, name, repeat)| (format!("{kind}{name}"), repeat));
                found.push(Written { call, repeat, expr: &argument.expr });
            }
        });
    }
    found
}

/// The start of a block's address, its name, and its `count` or `for_each`.
type Repeated<'p> = Option<(&'static str, &'p Str, &'p Repeat)>;

fn each_argument<'p>(module: &'p Module, visit: &mut dyn FnMut(&'p Argument, Repeated<'p>)) {
    fn in_body<'p>(body: &'p Body, block: Repeated<'p>, visit: &mut dyn FnMut(&'p Argument, Repeated<'p>)) {
        body.arguments.values().for_each(|argument| visit(argument, block));
        for nested in &body.blocks {
            nested.dynamic.iter().for_each(|dynamic| visit(&dynamic.for_each, block));
            in_body(&nested.body, block, visit);
        }
    }
    module.locals.values().chain(module.outputs.values().map(|output| &output.value)).for_each(|it| visit(it, None));
    module.providers.values().for_each(|provider| in_body(&provider.body, None, visit));
    for (name, resource) in &module.resources {
        resource.repeat.iter().for_each(|repeat| visit(repeat.argument(), None));
        in_body(&resource.body, resource.repeat.as_ref().map(|repeat| ("", name, repeat)), visit);
    }
    for (name, call) in &module.calls {
        call.repeat.iter().for_each(|repeat| visit(repeat.argument(), None));
        call.inputs
            .values()
            .for_each(|input| visit(input, call.repeat.as_ref().map(|repeat| ("module.", name, repeat))));
    }
}

/// The parts of an expression that compute something, and need no variable of a `for` or a dynamic block around them.
fn self_contained(expr: &Expr) -> Vec<&Expr> {
    /// Returns the variables that it needs, and whether it computes anything.
    fn visit<'e>(expr: &'e Expr, found: &mut Vec<&'e Expr>) -> (Vec<&'e Str>, bool) {
        let mut needed = Vec::new();
        let mut computes = !matches!(expr.kind, ExprKind::Literal(_) | ExprKind::Tuple(_) | ExprKind::Object(_));
        for (position, part) in expr.parts().into_iter().enumerate() {
            // `aws_vpc.main.id` is pointed at as a whole.
            if position == 0 && matches!((&expr.kind, &part.kind), (ExprKind::Access(..), ExprKind::Named(_))) {
                continue;
            }
            let (mut names, part_computes) = visit(part, found);
            if let (ExprKind::For(each), 1..) = (&expr.kind, position) {
                names.retain(|name| **name != each.value_name && Some(*name) != each.key_name.as_ref());
            }
            needed.extend(names);
            computes |= part_computes;
        }
        needed.extend(if let ExprKind::Bound(name) = &expr.kind { Some(name) } else { None });
        found.extend((needed.is_empty() && computes).then_some(expr));
        (needed, computes)
    }
    let mut found = Vec::new();
    visit(expr, &mut found);
    found.reverse();
    found
}
