//! Two pages of the manual: `docs/rules.md` and `docs/facts.md`.

use crate::RULES;
use crate::facts::{self, Fact, Kind};

const INTRODUCTION: &str = "\
# Rules

<!-- Built from the texts in crates/findings. To rebuild: UPDATE_EXPECT=1 cargo test -p whyplan-findings -->

A finding names a trap in a plan, says how sure it is and on what evidence, and gives a fix. Like instances share one
finding. Whatever a plan destroys gets a finding, unless it is replaced and its type is
[routinely replaced](facts.md#is-routinely-replaced). To fail a CI job on some of them:

    whyplan explain tfplan --fail-on data-loss,phantom-replacement

| Certainty | Meaning |
|---|---|
| certain | The input shows it. |
| likely | It follows from how the provider usually behaves, or from an inferred link. |
| possible | The signs are there, but the input cannot tell it from a harmless case. |

| Severity | Meaning |
|---|---|
| danger | Data or an address is lost, a service goes down, or the apply stops half way with something destroyed. |
| warning | Needless work, a lesser loss or gap, or an apply that has to be run again. |
| note | A destroy with no known harm, noise in the plan, or a trap that this plan does not spring. |
";

const FACTS: &str = "\
# Facts about resource types

<!-- Built from crates/providers/src/facts. To rebuild: UPDATE_EXPECT=1 cargo test -p whyplan-findings -->

Several [rules](rules.md) know only the types below, so a note about another type does not prove that losing it is safe.
The last column says where in the provider's documentation or source a fact was checked.
For AWS, that was the documentation and source of 3.49 and the schema of 6.46.
";

const CHECKED: &str = "
## Checked against the source

A model read how the provider deletes each of these common types, in azurerm 5.2, in google 7.46, and in various releases
of aws from 3 to 6. Rules that only the service enforces cannot be seen there. These exceptions are not modelled:

- `aws_instance` keeps its boot disk if `delete_on_termination` is false. Some releases lift `disable_api_termination`
  themselves.
- `delete_automated_backups` of RDS, and `retain_backups_on_delete` of Cloud SQL, decide whether earlier backups stay.
- An `azurerm_mssql_database` may be only a replica.

| Type | File |
|---|---|
";

/// Markdown.
pub fn manual() -> String {
    let mut page = format!("{INTRODUCTION}\n| Rule | Finds |\n|---|---|\n");
    page.extend(RULES.iter().map(|rule| format!("| [`{0}`](#{0}) | {1} |\n", rule.name, rule.summary)));
    for rule in RULES {
        page += &format!(
            "\n## {}\n\n{}\n\n**Fires when** {}\n\n**Stays quiet when** {}\n\n**Fix.** {}\n",
            rule.name, rule.summary, rule.fires_when, rule.stays_quiet_when, rule.remedy
        );
    }
    page
}

/// Markdown.
pub fn table_of_facts() -> String {
    let mut page = FACTS.to_owned();
    for facts in crate::context::grouped(facts::all(), |fact| heading(fact)) {
        page += &format!("\n## {}\n\n| Types | Fact | Checked against |\n|---|---|---|\n", heading(facts[0]));
        for fact in facts {
            let types: Vec<_> = fact.types.iter().map(|name| format!("`{name}`")).collect();
            page += &format!("| {} | {} | {} |\n", types.join(", "), statement(fact), fact.source);
        }
    }
    page += CHECKED;
    page.extend(facts::checked_files().map(|(name, file)| format!("| `{name}` | `{file}` |\n")));
    page
}

fn heading(fact: &Fact) -> &'static str {
    match fact.kind {
        Kind::HoldsData(_) => "Holds data",
        Kind::HoldsParts(_) => "Loses data in an update",
        Kind::Holds(_) => "Holds an identity, an address or a value",
        Kind::Routine => "Is routinely replaced",
        Kind::ReservesName(_) => "Keeps a deleted name",
        Kind::UniqueName(_) | Kind::UniqueRange(_) => "Must be unique",
        Kind::TakesPrefix(_) => "Takes a prefix for its name",
        Kind::Serves(_) => "Carries traffic",
        Kind::Refuses(_) => "Refuses an update",
        Kind::MintsVersion(_) => "Mints a version on update",
        Kind::Needs(_) => "Needs a grant or an API",
        Kind::Fights(_) => "Fights with standalone resources",
        Kind::ReadsBack(_) => "Is read back in another form",
        Kind::InUse(_) => "Cannot be deleted while in use",
        Kind::Lookup(_) => "Data sources",
        Kind::NewDefault(_) => "Changed defaults",
        Kind::DropsItself => "Leaves the state by design",
        Kind::Verbatim | Kind::Copies(_) => "Has no service behind it",
    }
}

fn statement(fact: &Fact) -> String {
    match &fact.kind {
        Kind::HoldsData(_) | Kind::Holds(_) => format!("Destroying it loses {}", fact.reason),
        Kind::HoldsParts(parts) => format!("`{}`: A {} that is left out is deleted", parts.attribute, fact.reason),
        Kind::Serves(service) => {
            let address = service.address.map(|(address, _)| format!(", and loses its {address}")).unwrap_or_default();
            format!("Destroying it stops {}{address}", fact.reason)
        }
        Kind::Refuses(refusal) => format!("`{}`: {}", refusal.attribute, fact.reason),
        Kind::Fights(fight) => format!("`{}`: {}", fight.inline, fact.reason),
        Kind::NewDefault(default) => format!("`{}`: {}", default.attribute, fact.reason),
        Kind::Needs(facts::Need { tie: facts::Tie::Api(service), .. }) => format!("Needs `{service}`"),
        _ => fact.reason.to_owned(),
    }
}
