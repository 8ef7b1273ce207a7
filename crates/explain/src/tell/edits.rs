//! Titles and summaries for edits.

use whyplan_model::{Bundle, Path, Prose, Step, Value, code, counted, prose};

use super::Teller;
use crate::what::{Alteration, What};

impl Teller<'_> {
    /// None if only the changes themselves can be told. With `is_sure`, the edit is not merely the likeliest.
    pub(super) fn edit_title(self, what: &What, names: &[String], is_sure: bool) -> Option<Prose> {
        let named = |at: usize| code(self.bundle.secrets.mask_code(names.get(at).map_or("", String::as_str)));
        let all = |most| Prose::list((0..names.len()).map(named), most);
        let probably = if is_sure { "" } else { " probably" };
        Some(match what {
            What::Altered(alterations) => {
                self.alterations(&names[0], &alterations.iter().map(|it| self.disclosed(it)).collect::<Vec<_>>())
            }
            What::Suspected if names.len() > 1 => {
                prose!["One of these changed: ", Prose::join((0..names.len()).map(named), ", ")]
            }
            What::Suspected => prose![named(0), probably, " changed"],
            What::Substituted { old, new, attribute: Some(name) } => {
                prose![
                    code(self.bundle.secrets.mask(name)),
                    ": ",
                    self.plain(old),
                    " → ",
                    self.plain(new),
                    ", in several resources"
                ]
            }
            What::Substituted { old, new, attribute: None } => {
                prose![self.plain(old), " → ", self.plain(new), ", in several attributes"]
            }
            What::Upgraded { versions: Some((old, new)) } => {
                prose![
                    named(0),
                    ": version ",
                    self.plain(&old.as_str().into()),
                    " → ",
                    self.plain(&new.as_str().into())
                ]
            }
            What::Upgraded { versions: None } => {
                prose![all(2), if names.len() == 1 { " has" } else { " have" }, " new source code"]
            }
            What::InsideLibrary => {
                prose!["Something changed in ", named(0), ": its code, an argument, or what it manages"]
            }
            What::Renamed => prose![named(1), " was", probably, " renamed to ", named(0)],
            What::Blocks { are_added: true } => prose![all(2), if names.len() == 1 { " is" } else { " are" }, " new"],
            What::Blocks { are_added: false } => {
                prose![all(2), if names.len() == 1 { " was" } else { " were" }, " removed"]
            }
            What::Reread => prose![named(0), " probably gives a new result"],
            What::Unnamed | What::Event(_) => return None,
        })
    }

    /// With a mark on each value that may not be quoted, and cut short before the first such key.
    fn disclosed(self, it: &Alteration) -> Alteration {
        let shown =
            it.path.iter().take_while(|step| step.key().is_none_or(|key| self.bundle.may_quote_key(key))).count();
        let (is_whole, is_entry) = (shown == it.path.len(), shown + 1 == it.path.len() && !it.is_item);
        let side = |value: &Option<Value>, may_quote: fn(&Bundle, &str) -> bool| {
            let is_shown = |value: &Value| is_whole && value.as_str().is_none_or(|text| may_quote(self.bundle, text));
            value.clone().map(|value| if is_shown(&value) { value } else { Value::Bool(true).into_secret() })
        };
        let of_old = if self.plan.base.is_some() { Bundle::may_quote } else { Bundle::may_quote_worked_out };
        let (old, new) = (side(&it.old, of_old), side(&it.new, Bundle::may_quote));
        let path = Path(it.path[..shown].to_vec());
        match old.is_some() != new.is_some() {
            _ if is_whole => Alteration { path, old, new, is_item: it.is_item },
            true if is_entry => Alteration { path, old, new, is_item: true },
            _ => Alteration { path, old: old.clone().or(new.clone()), new: new.or(old), is_item: false },
        }
    }

    /// `var.environment: staging → stg`, `var.azs loses eu-west-1b`.
    fn alterations(self, name: &str, all: &[Alteration]) -> Prose {
        let mut files = self.plan.config.iter().flat_map(|config| config.files.keys());
        let is_file = files.any(|path| whyplan_model::shown_path(path) == name);
        let place = |path: &[Step]| {
            if is_file && !path.is_empty() {
                return prose![self.path(&Path(path.to_vec())), " in ", code(name)];
            }
            let whole: Path = [Step::Key(name.into())].into_iter().chain(path.iter().cloned()).collect();
            if is_file { code(name) } else { self.path(&whole) }
        };
        // What comes or goes is told as an entry of what holds it.
        let holder = |it: &'_ Alteration| {
            if it.is_item || it.old.is_some() == it.new.is_some() {
                it.path.len()
            } else {
                it.path.len().saturating_sub(1)
            }
        };
        let entry = |it: &Alteration| match (it.is_item, it.path.last(), it.new.as_ref().or(it.old.as_ref())) {
            (false, Some(Step::Key(key)), _) => code(self.bundle.secrets.mask_key(key)),
            (_, _, Some(value)) if is_short(value) => self.plain(value),
            _ => "an item".into(),
        };
        let first = &all[0];
        let is_one_place = all
            .iter()
            .all(|it| it.old.is_some() != it.new.is_some() && it.path[..holder(it)] == first.path[..holder(first)]);
        match (all, &first.old, &first.new) {
            ([_], Some(old), Some(new)) if is_short(old) && is_short(new) => {
                prose![place(&first.path), ": ", self.plain(old), " → ", self.plain(new)]
            }
            ([only], None, Some(new)) if only.path.is_empty() && !only.is_item => {
                prose![
                    place(&[]),
                    if is_short(new) { prose![" is now set to ", self.plain(new)] } else { " is now set".into() }
                ]
            }
            ([only], _, None) if only.path.is_empty() && !only.is_item => prose![place(&[]), " is no longer set"],
            _ if is_one_place => {
                let side = |verb: &str, is_added: bool| {
                    let mut entries: Vec<_> = all.iter().filter(|it| it.new.is_some() == is_added).map(entry).collect();
                    let count = entries.len();
                    entries.dedup();
                    (count > 0).then(|| {
                        prose![
                            verb,
                            if entries.len() < count { counted(count, "item").into() } else { Prose::list(entries, 2) }
                        ]
                    })
                };
                prose![
                    place(&first.path[..holder(first)]),
                    Prose::join(side(" gains ", true).into_iter().chain(side(" loses ", false)), " and")
                ]
            }
            _ => prose![place(&whyplan_index::common_path(all.iter().map(|it| &it.path))), " changed"],
        }
    }

    /// Without quotes, where it reads as well without.
    fn plain(self, value: &Value) -> Prose {
        let brief = self.bundle.secrets.brief(value);
        let inside = brief.strip_prefix('"').and_then(|it| it.strip_suffix('"'));
        code(inside.filter(|it| it.starts_with(char::is_alphanumeric) && !it.contains([' ', '\\'])).unwrap_or(&brief))
    }
}

/// Whether it can stand in a title.
fn is_short(value: &Value) -> bool {
    match value {
        Value::String(text) => !text.contains('\n'),
        Value::Null | Value::Bool(_) | Value::Number(_) => true,
        _ => false,
    }
}
