//! Changes that a reviewer can pass over, which are told in one line for each kind.

use whyplan_model::diff::real_changes;
use whyplan_model::{Action, Instance, InstanceId, Prose, Step, Value, counted};

use crate::Explained;

const TAG_MAPS: &[&str] = &["tags", "tags_all", "labels", "effective_labels", "terraform_labels", "user_labels"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Minor {
    TagsOnly,
    ChangesNothing,
}

impl Minor {
    pub const ALL: [Minor; 2] = [Minor::TagsOnly, Minor::ChangesNothing];

    /// Without a full stop.
    pub fn told(self, count: usize) -> String {
        match self {
            Minor::ChangesNothing => format!("{} will turn out to change nothing", counted(count, "change")),
            Minor::TagsOnly => {
                format!("{} change{} only tags", counted(count, "update"), if count == 1 { "s" } else { "" })
            }
        }
    }
}

impl Explained<'_> {
    pub(crate) fn minor(self, id: InstanceId) -> Option<Minor> {
        if self.explanation.story(id).changes_nothing {
            return Some(Minor::ChangesNothing);
        }
        let leads_nowhere = !self.explanation.outgoing(id).any(|edge| edge.causal);
        (leads_nowhere && changes_only_tags(&self.plan[id])).then_some(Minor::TagsOnly)
    }

    /// The headline counts those that change nothing.
    pub(crate) fn minor_lines(self) -> Vec<Prose> {
        let kinds: Vec<_> = self.plan.changes().filter_map(|(id, _)| self.minor(id)).collect();
        let counts = Minor::ALL.map(|kind| (kind, kinds.iter().filter(|&&it| it == kind).count()));
        counts
            .into_iter()
            .filter(|&(kind, count)| count > 0 && kind != Minor::ChangesNothing)
            .map(|(kind, count)| (kind.told(count) + ".").into())
            .collect()
    }
}

fn changes_only_tags(instance: &Instance) -> bool {
    if instance.action != Action::Update {
        return false;
    }
    let (before, after) = (instance.before.get(), instance.after.get());
    let leaves = real_changes(before, after);
    // A list of tags is something else: Google's network tags choose firewall rules.
    let is_list =
        |name: &str| [before, after].iter().any(|side| matches!(side.attribute(name).exposed(), Value::List(_)));
    let is_tag = |path: &[Step]| match path.iter().filter_map(Step::key).collect::<Vec<_>>()[..] {
        ["tag", ..] | ["tag_specifications", "tags", ..] => true,
        [name, ..] => TAG_MAPS.contains(&name) && !is_list(name),
        [] => false,
    };
    !leaves.is_empty() && leaves.iter().all(|leaf| is_tag(&leaf.path))
}
