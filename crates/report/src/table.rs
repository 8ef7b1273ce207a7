//! The table of changes, and search.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use whyplan_model::{Address, InstanceId};
use whyplan_protocol::{Action, Column, Facet, Facets, SearchResults, TablePage, TableQuery, TableRow};
use whyplan_sort::Sort;

use crate::{Explained, names};

const MOST_ROWS: usize = 500;
const MOST_RESULTS: usize = 50;
const MOST_CAUSES: usize = 200;
const MOST_MODULE_INSTANCES: usize = 500;

/// For each value of a filter, the rows that have it and pass the other filters.
#[derive(Default)]
struct Counts<'a> {
    actions: BTreeMap<Action, usize>,
    /// By the module instance that holds the row itself.
    modules: FxHashMap<&'a str, usize>,
    types: BTreeMap<&'a str, usize>,
    causes: FxHashMap<usize, usize>,
}

impl Explained<'_> {
    pub fn table(self, query: &TableQuery) -> TablePage {
        let plan = self.plan;
        let mut within = FxHashMap::default();
        for address in self.rows().iter().map(|&id| &plan[id].address) {
            within.entry(address.module_text()).or_insert_with(|| Within::new(address));
        }
        let module = |id: InstanceId| &within[plan[id].address.module_text()];
        let call = |id| module(id).calls.last().map_or("", String::as_str);
        let type_name = |id: InstanceId| plan[id].address.type_name();
        let causes = |id| &self.explanation.story(id).causes;
        let (words, mut counts) = (Words::new(&query.text), Counts::default());

        let mut rows = self.rows().to_vec();
        rows.retain(|&id| {
            let (action, has_words) = (names::action(plan[id].action), words.are_in(plan[id].address.as_str()));
            let passes = [
                query.actions.is_empty() || query.actions.contains(&action),
                query.module.as_ref().is_none_or(|wanted| module(id).has(wanted)),
                query.type_name.as_ref().is_none_or(|wanted| wanted == type_name(id)),
                query.cause.is_none_or(|wanted| causes(id).contains(&wanted)),
            ];
            let but = |own: usize| usize::from(has_words && (0..passes.len()).all(|at| at == own || passes[at]));
            *counts.actions.entry(action).or_default() += but(0);
            *counts.modules.entry(plan[id].address.module_text()).or_default() += but(1);
            *counts.types.entry(type_name(id)).or_default() += but(2);
            causes(id).iter().for_each(|&cause| *counts.causes.entry(cause).or_default() += but(3));
            has_words && !passes.contains(&false)
        });
        match query.sort {
            Column::Action => rows.order_by_key(|&id| names::action(plan[id].action)),
            Column::Address => {}
            Column::Module => rows.order_by_cached_key(|&id| call(id)),
            Column::Type => rows.order_by_key(|&id| type_name(id)),
            Column::Cause => rows.order_by_key(|&id| causes(id).first().copied().unwrap_or(usize::MAX)),
        }
        if query.descending {
            rows.reverse();
        }
        let row = |&id: &InstanceId| TableRow {
            resource: self.resource(id),
            module: call(id).into(),
            type_name: type_name(id).into(),
            causes: causes(id).iter().copied().take(MOST_CAUSES).collect(),
            why: whyplan_explain::why(self.bundle(), plan, self.explanation, id),
        };
        let offset = query.offset.min(rows.len());
        TablePage {
            matching: rows.len(),
            total: self.rows().len(),
            offset,
            rows: rows[offset..].iter().take(query.limit.min(MOST_ROWS)).map(row).collect(),
            found: query.seek.and_then(|wanted| rows.iter().position(|id| id.0 == wanted.0)),
            facets: self.facets(query, &counts, &within),
        }
    }

    /// Every action is offered, so that no chip moves. Of the rest, only what would show a row, and what is chosen.
    fn facets(self, query: &TableQuery, counts: &Counts, within: &FxHashMap<&str, Within>) -> Facets {
        let (chosen, mut modules) = (query.module.as_deref().unwrap_or_default(), BTreeMap::new());
        for (text, count) in &counts.modules {
            within[text].offered(chosen).for_each(|value| *modules.entry(value).or_insert(0) += count);
        }
        let mut instances = 0;
        modules.retain(|&value, _| {
            instances += usize::from(value.ends_with(']'));
            instances <= MOST_MODULE_INSTANCES || !value.ends_with(']') || value == chosen
        });
        let named = |counts: &BTreeMap<&str, usize>, chosen: &Option<String>| {
            let label = |value: &str| if value.is_empty() { "root module" } else { value }.to_owned();
            let offered = counts.iter().filter(|&(&value, &count)| count > 0 || chosen.as_deref() == Some(value));
            offered.map(|(&value, &count)| Facet { value: value.to_owned(), label: label(value), count }).collect()
        };
        let causes = self.explanation.causes.iter().enumerate().take(MOST_CAUSES).filter_map(|(value, cause)| {
            let count = counts.causes.get(&value).copied().filter(|&count| count > 0 || query.cause == Some(value))?;
            Some(Facet { value, label: format!("{}. {}", value + 1, cause.title), count })
        });
        let actions = counts.actions.iter().map(|(&value, &count)| Facet { value, label: value.name().into(), count });
        Facets {
            actions: actions.collect(),
            modules: named(&modules, &query.module),
            types: named(&counts.types, &query.type_name),
            causes: causes.collect(),
        }
    }

    pub fn search(self, text: &str) -> SearchResults {
        // An address is often copied with the quotes of a shell or of JSON.
        let text = &text.trim().trim_matches(['\'', '`', '"']).replace("\\\"", "\"");
        let words = Words::new(text);
        if words.0.is_empty() {
            return SearchResults::default();
        }
        let mut found: Vec<_> = self.plan.all().filter(|(_, each)| words.are_in(each.address.as_str())).collect();
        found.order_by_key(|(_, each)| (each.address.as_str() != text.trim(), names::action(each.action)));
        self.resources(found.into_iter().map(|(id, _)| id), MOST_RESULTS)
    }
}

/// The modules around an instance, the outermost first: `module.a.module.b`, and `module.a["x"].module.b[0]`.
struct Within {
    calls: Vec<String>,
    instances: Vec<String>,
}

impl Within {
    fn new(address: &Address) -> Within {
        let mut within = Within { calls: Vec::new(), instances: Vec::new() };
        for (step, key) in address.module().iter().zip(address.spelt_keys()) {
            for (paths, key) in [(&mut within.calls, ""), (&mut within.instances, key)] {
                let outer = paths.last().map(|outer| format!("{outer}.")).unwrap_or_default();
                paths.push(format!("{outer}module.{}{key}", step.name));
            }
        }
        within
    }

    /// The root module is `""`, and holds only its own resources.
    fn has(&self, wanted: &str) -> bool {
        (wanted.is_empty() && self.calls.is_empty()) || self.calls.iter().chain(&self.instances).any(|it| it == wanted)
    }

    /// Instances inside a keyed module are offered once that one is chosen, or there would be thousands.
    fn offered<'a>(&'a self, chosen: &'a str) -> impl Iterator<Item = &'a str> {
        let keyed = (0..self.calls.len()).filter(|&depth| self.instances[depth] != self.calls[depth]);
        let keyed = keyed.filter(move |&depth| {
            depth == 0 || !self.instances[depth - 1].contains('[') || chosen.starts_with(&self.instances[depth - 1])
        });
        let named = self.calls.iter().chain(keyed.map(|depth| &self.instances[depth])).map(String::as_str);
        named.chain(self.calls.is_empty().then_some(""))
    }
}

struct Words(Vec<String>);

impl Words {
    fn new(text: &str) -> Words {
        Words(text.split_whitespace().map(str::to_lowercase).collect())
    }

    fn are_in(&self, address: &str) -> bool {
        self.0.is_empty() || {
            let address = address.to_lowercase();
            self.0.iter().all(|word| address.contains(word))
        }
    }
}
