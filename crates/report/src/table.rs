//! The table of changes, and search.

use std::collections::BTreeMap;

use whyplan_model::InstanceId;
use whyplan_protocol::{Column, Facet, Facets, SearchResults, TablePage, TableQuery, TableRow};
use whyplan_sort::Sort;

use crate::{Explained, names};

const MOST_ROWS: usize = 500;
const MOST_RESULTS: usize = 50;
const MOST_CAUSES: usize = 200;

impl Explained<'_> {
    pub fn table(self, query: &TableQuery) -> TablePage {
        let (plan, graph) = (self.plan, &self.explanation.graph);
        let first_address = |block: &whyplan_explain::Block| block.instances.first().map(|&id| &plan[id].address);
        let calls: Vec<_> = graph.blocks.iter().map(|block| first_address(block).map(|at| at.module_call())).collect();
        let module = |id| calls[graph.block_of(id).index()].as_deref().unwrap_or_default();
        let type_name = |id: InstanceId| plan[id].address.type_name();
        let causes = |id| &self.explanation.story(id).causes;
        let words = Words::new(&query.text);

        let mut rows = self.rows().to_vec();
        rows.retain(|&id| {
            (query.actions.is_empty() || query.actions.contains(&names::action(plan[id].action)))
                && query.module.as_ref().is_none_or(|wanted| wanted == module(id))
                && query.type_name.as_ref().is_none_or(|wanted| wanted == type_name(id))
                && query.cause.is_none_or(|wanted| causes(id).contains(&wanted))
                && words.are_in(plan[id].address.as_str())
        });
        match query.sort {
            Column::Action => rows.order_by_key(|&id| names::action(plan[id].action)),
            Column::Address => {}
            Column::Module => rows.order_by_key(|&id| module(id)),
            Column::Type => rows.order_by_key(|&id| type_name(id)),
            Column::Cause => rows.order_by_key(|&id| causes(id).first().copied().unwrap_or(usize::MAX)),
        }
        if query.descending {
            rows.reverse();
        }
        let row = |&id: &InstanceId| TableRow {
            resource: self.resource(id),
            module: module(id).into(),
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
            facets: self.facets(self.count_by(module), self.count_by(type_name)),
        }
    }

    fn count_by<'k>(self, key: impl Fn(InstanceId) -> &'k str) -> Vec<Facet<String>> {
        let mut counts = BTreeMap::new();
        self.rows().iter().for_each(|&id| *counts.entry(key(id)).or_insert(0) += 1);
        let label = |value: &str| if value.is_empty() { "root module" } else { value }.to_owned();
        counts.into_iter().map(|(value, count)| Facet { value: value.to_owned(), label: label(value), count }).collect()
    }

    fn facets(self, modules: Vec<Facet<String>>, types: Vec<Facet<String>>) -> Facets {
        let actions = self.tally(self.rows().iter().copied()).into_iter();
        let causes = self.explanation.causes.iter().enumerate().take(MOST_CAUSES).map(|(value, cause)| Facet {
            value,
            label: format!("{}. {}", value + 1, cause.title),
            count: cause.changes.len(),
        });
        let actions = actions.map(|(value, count)| Facet { value, label: value.name().into(), count });
        Facets { actions: actions.collect(), modules, types, causes: causes.collect() }
    }

    pub fn search(self, text: &str) -> SearchResults {
        let words = Words::new(text);
        if words.0.is_empty() {
            return SearchResults::default();
        }
        let mut found: Vec<_> = self.plan.all().filter(|(_, each)| words.are_in(each.address.as_str())).collect();
        found.order_by_key(|(_, each)| (each.address.as_str() != text.trim(), names::action(each.action)));
        self.resources(found.into_iter().map(|(id, _)| id), MOST_RESULTS)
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
