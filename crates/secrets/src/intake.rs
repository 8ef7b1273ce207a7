//! What the readers of one drop share, and the one way from there to a [`Bundle`].

use whyplan_hcl::Literals;
use whyplan_model::{Bundle, Documents, Ledger, Outcome, Plan, Prose, code, prose};
use whyplan_providers::Schemas;

use crate::{SecretsBuilder, by_schema, published, sources, sweep, withholding};

/// Collects what is not part of any one plan.
#[derive(Default)]
pub struct Intake {
    pub documents: Documents,
    pub secrets: SecretsBuilder,
    pub warnings: Vec<Prose>,
    pub ledger: Ledger,
    pub schemas: Schemas,
    pub(crate) literals: Literals,
}

impl Intake {
    /// For what may hold changes and is in no plan. `note` goes on from its name.
    pub fn leave_out(&mut self, name: &str, note: Prose) {
        self.warnings.push(prose!["Left out: ", code(name), " ", note.clone()]);
        self.ledger.add(name, Outcome::Unread, note);
    }

    /// For documents that were added to those of `known`. The result has the secrets of both, and no plan.
    pub fn into_bundle_beside(self, known: &Bundle) -> Bundle {
        let Intake { mut documents, mut secrets, literals, .. } = self;
        documents.iter().skip(known.documents.iter().count()).for_each(|(_, it)| sweep::text(&it.text, &mut secrets));
        let secrets = known.secrets.union(&secrets.build());
        sources::conceal_literals(&literals, &secrets, &mut documents);
        Bundle { documents, secrets, schemas: known.schemas.clone(), ..Bundle::default() }
    }

    /// Comes last, since a secret of one file may stand unmarked in any other.
    pub fn into_bundle(self, mut plans: Vec<Plan>) -> Bundle {
        let Intake { mut documents, mut secrets, mut warnings, mut ledger, schemas, literals } = self;
        plans.iter_mut().for_each(|plan| by_schema::mark_plan(plan, &schemas, &mut secrets));
        plans.iter().for_each(|plan| published::forget(plan, &mut secrets));
        documents.iter().for_each(|(_, document)| sweep::text(&document.text, &mut secrets));
        plans.iter_mut().for_each(|plan| sweep::surroundings(plan, &mut secrets));
        plans.iter().for_each(|plan| sweep::counterparts(plan, &mut secrets));
        let secrets = secrets.build();
        sources::conceal_literals(&literals, &secrets, &mut documents);
        plans.iter_mut().for_each(|plan| sweep::mask_addresses(plan, &secrets));
        warnings.extend(plans.iter().filter_map(|plan| withholding::warning(plan, &schemas)));
        let warnings = warnings.iter().map(|warning| secrets.mask_prose(warning)).collect();
        for entry in &mut ledger.entries {
            (entry.name, entry.note) = (secrets.mask(&entry.name).into_owned(), secrets.mask_prose(&entry.note));
        }
        Bundle { plans, documents, secrets, schemas, warnings, ledger }
    }
}
