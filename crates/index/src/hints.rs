//! What the plan's relevant attributes and the state's dependencies allow.

use whyplan_model::{InstanceId, Mode};

use crate::case::{Case, Relevant};
use crate::graph::BlockId;
use crate::upstream::Candidate;

/// Whether Terraform says that an attribute feeds some change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Relevance {
    #[default]
    Not,
    /// The plan has no such list.
    Unlisted,
    /// The resource does, but the list does not say which attribute.
    Whole,
    Named,
}

impl<'p> Case<'p> {
    pub fn relevance(&self, candidate: &Candidate) -> Relevance {
        let Some(listed) = &self.plan.relevant_attributes else { return Relevance::Unlisted };
        let relevant = self.relevant.get_or_init(|| {
            let mut relevant = Relevant::default();
            for (address, path) in listed {
                relevant.entry((address.module_text(), address.local_block(), address.key())).or_default().push(path);
            }
            relevant
        });
        let address = &self.plan[candidate.instance].address;
        let of_key = |key| relevant.get(&(address.module_text(), address.local_block(), key)).into_iter().flatten();
        let paths = of_key(address.key()).chain(of_key(None)).filter(|path| path.overlaps(&candidate.leaf.path));
        paths
            .map(|path| if path.is_empty() { Relevance::Whole } else { Relevance::Named })
            .max()
            .unwrap_or(Relevance::Not)
    }

    /// False if the state or the configuration rules out that `reader` depends on `source`.
    pub fn may_depend(&self, reader: InstanceId, source: InstanceId) -> bool {
        let (mine, theirs) = (self.graph.block_of(reader), self.graph.block_of(source));
        let omits_data =
            self.plan.tool.as_ref().and_then(|tool| tool.release()).is_some_and(|release| release < (0, 13));
        let is_upstream = |block: BlockId, of: &[BlockId]| of.binary_search(&block).is_ok();
        match self.recorded_upstream(mine) {
            _ if mine == theirs => false,
            Some(upstream) if !(omits_data && self.plan[source].address.mode() == Mode::Data) => {
                is_upstream(theirs, upstream)
                    && !self.graph[theirs].recorded.as_ref().is_some_and(|it| is_upstream(mine, it))
            }
            _ => {
                !is_upstream(mine, &self.graph[theirs].needs)
                    && !self.graph[theirs].recorded.as_ref().is_some_and(|it| is_upstream(mine, it))
            }
        }
    }

    /// A data source records nothing, but all that is upstream of it is upstream of its readers too.
    fn recorded_upstream(&self, block: BlockId) -> Option<&'p [BlockId]> {
        let (graph, is_data) = (self.graph, self.plan[self.graph[block].instances[0]].address.mode() == Mode::Data);
        let readers = graph[block].needed_by.iter().filter(|_| is_data).take(16);
        let of_readers = readers.filter_map(|&reader| graph[reader].recorded.as_deref());
        graph[block].recorded.as_deref().or_else(|| of_readers.min_by_key(|recorded| recorded.len()))
    }

    /// How much of their module path and instance key two instances share.
    pub fn nearness(&self, one: InstanceId, other: InstanceId) -> usize {
        let (one, other) = (&self.plan[one].address, &self.plan[other].address);
        let shared = one.module().iter().zip(other.module()).take_while(|(a, b)| a == b).count();
        2 * shared
            + 2 * usize::from(one.module() == other.module())
            + usize::from(one.key().is_some() && one.key() == other.key())
    }

    /// Whether the state shows a direct dependency that the configuration does not.
    pub fn is_hidden_need(&self, reader: InstanceId, source: InstanceId) -> bool {
        let (graph, theirs) = (self.graph, self.graph.block_of(source));
        let mine = &graph[graph.block_of(reader)];
        let is_hidden = |block: BlockId| graph[block].hidden_needs.binary_search(&theirs).is_ok();
        is_hidden(graph.block_of(reader))
            || mine.recorded.is_none() && mine.needed_by.iter().take(16).copied().any(is_hidden)
    }
}
