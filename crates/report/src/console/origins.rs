//! Where the unknown parts of a value come from.

use std::ops::ControlFlow;

use whyplan_lang::{Found, HopKind, Trail, Val, trace};
use whyplan_model::{InstanceId, Path, Prose, Step, code, prose};
use whyplan_protocol::{Capped, UnknownPart};

use crate::Explained;

const MOST_PARTS: usize = 20;
const MOST_ORIGINS: usize = 3;
/// Of the names that an origin passes through, those nearest to it.
const MOST_HOPS: usize = 3;

impl Explained<'_> {
    pub(super) fn unknown_parts(self, value: &Val) -> Capped<UnknownPart> {
        let mut pending = vec![(Path::default(), value.clone())];
        let unknowns = std::iter::from_fn(|| {
            loop {
                let (path, part) = pending.pop()?;
                if part.is_sensitive() || !part.has_unknown() {
                    continue;
                } else if part.is_unknown() {
                    return Some((path, part));
                }
                let items = part.items().into_iter().flatten().enumerate().map(|(at, it)| (Step::Index(at), it));
                let key = |name: &str| Step::Key(self.secrets().mask_key(name).as_ref().into());
                let members = part.members().into_iter().flatten().map(|(name, it)| (key(&name), it));
                let parts: Vec<_> = items.chain(members).map(|(step, it)| (path.child(step), it)).collect();
                pending.extend(parts.into_iter().rev());
            }
        });
        Capped::new(unknowns, MOST_PARTS, |(path, part)| UnknownPart {
            path: path.to_string(),
            origin: self.origin(part),
        })
    }

    fn origin(self, unknown: Val) -> Prose {
        let (mut origins, mut through) = (Vec::new(), Vec::new());
        trace(&[unknown], usize::MAX, &mut |found, trail| {
            if let Some((origin, own_hops)) = self.unknown_origin(&found, trail).filter(|it| !origins.contains(&it.0)) {
                if origins.is_empty() {
                    through.extend(trail.hops().skip(own_hops).take(MOST_HOPS).map(|hop| code(&hop.name)));
                }
                origins.push(origin);
            }
            if origins.len() > MOST_ORIGINS { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        let sentence = match origins.len() {
            0 => "Needs what only Terraform has at hand, such as a provider's function or the workspace.".into(),
            1 if !through.is_empty() => {
                prose!["Comes from ", origins.remove(0), ", through ", Prose::list(through, MOST_HOPS), "."]
            }
            count => {
                let end = if count > MOST_ORIGINS { ", among others." } else { "." };
                prose!["Comes from ", Prose::list(origins.into_iter().take(MOST_ORIGINS), MOST_ORIGINS), end]
            }
        };
        self.secrets().mask_prose(&sentence)
    }

    /// With how many of the trail's hops it names itself. None for what is known.
    fn unknown_origin(self, found: &Found, trail: &Trail) -> Option<(Prose, usize)> {
        let nearest = |kind| trail.hops().next().filter(|hop| hop.kind == kind);
        Some(match found {
            Found::Attribute(id, path) if self.is_unknown_at(*id, path) => {
                let dot = if path.is_empty() { "" } else { "." };
                (code(format!("{}{dot}{}", self.plan[*id].address, self.secrets().path(path))), 0)
            }
            Found::Written(_, value) if value.is_unknown() => {
                (prose![code(&nearest(HopKind::RootVariable)?.name), " (given no value)"], 1)
            }
            Found::Outside => {
                let file = nearest(HopKind::File).filter(|file| file.span.is_none())?;
                (prose![code(&file.name), " (not read with the sources)"], 1)
            }
            Found::Hidden(..) => match nearest(HopKind::HiddenLocal) {
                Some(local) => (prose![code(&local.name), " (not in the input: add the sources)"], 1),
                None => ("a part of the sources that is not in the input".into(), 0),
            },
            Found::Impure(function) => (code(format!("{function}()")), 0),
            Found::Exhausted => ("an expression that takes too many steps to evaluate".into(), 0),
            _ => return None,
        })
    }

    fn is_unknown_at(self, id: InstanceId, path: &Path) -> bool {
        let (instance, can) = (&self.plan[id], self.plan.capabilities());
        if can.shows_values {
            let value = instance.after.get().at(path);
            return value.has_unknown() || value.is_null() && !can.lists_unchanged;
        }
        let block = self.plan.config.as_ref().and_then(|config| config.resource(&instance.address));
        block.zip(path.top()).is_none_or(|(block, name)| !block.body.sets(name))
    }
}
