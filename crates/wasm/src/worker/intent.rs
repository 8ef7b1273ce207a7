//! Whether new files take the place of what is loaded, or join it.

use std::collections::HashSet;

use whyplan_model::{Form, Plan};
use whyplan_protocol::Stage;
use whyplan_protocol::wire::{Intent, Reply};
use whyplan_session::{File, Refusal, Session};

pub fn take(
    loaded: &mut Option<Session>,
    intent: Intent,
    files: Vec<File>,
    progress: &mut dyn FnMut(Stage),
) -> Result<Reply, Refusal> {
    if let (Intent::Add, Some(session)) = (intent, loaded.as_mut()) {
        return session.add(files, progress).map(|()| Reply::Added);
    }
    let alone = Session::open(files.clone(), progress)?;
    match loaded {
        Some(session) if intent == Intent::OpenOrRefine && refines(plans(&alone), plans(session)) => {
            drop(alone);
            session.add(files, progress).map(|()| Reply::Added)
        }
        _ => {
            let first = alone.analysis().first_plan();
            *loaded = Some(alone);
            Ok(Reply::Opened(first))
        }
    }
}

fn plans(session: &Session) -> &[Plan] {
    &session.analysis().bundle().plans
}

/// Sources or a state refine what is loaded, unless they are plainly about something else.
fn refines(new: &[Plan], loaded: &[Plan]) -> bool {
    let [new] = new else { return false };
    let is_supplement = match new.form {
        // With errors, it is a report of its own.
        Form::Sources => new.errors.is_empty(),
        Form::State => loaded.iter().all(|plan| plan.form != Form::State),
        Form::Json | Form::Saved | Form::Text | Form::Stream => false,
    };
    // A module's folder by itself has no module path in its addresses, so those are left out of the comparison.
    let blocks: HashSet<&str> = new.instances.iter().map(|it| it.address.local_block()).collect();
    let mut known = loaded.iter().flat_map(|plan| &plan.instances);
    is_supplement && (blocks.is_empty() || known.any(|it| blocks.contains(it.address.local_block())))
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLAN: &str = r#"{"format_version":"1.2","resource_changes":[{"address":"net.a","mode":"managed","type":"net",
        "name":"a","change":{"actions":["create"],"before":null,"after":{}}}]}"#;

    fn second_drop(intent: Intent, name: &str, text: &'static str) -> Option<Reply> {
        let (mut session, file) = (None, |name: &str, text: &'static str| vec![File::new(name, text)]);
        assert_eq!(take(&mut session, intent, file("plan.json", PLAN), &mut |_| {}), Ok(Reply::Opened(0)));
        take(&mut session, intent, file(name, text), &mut |_| {}).ok()
    }

    #[test]
    fn a_second_plan_joins_the_first_only_on_request() {
        assert_eq!(second_drop(Intent::OpenOrRefine, "next.json", PLAN), Some(Reply::Opened(0)));
        assert_eq!(second_drop(Intent::Add, "next.json", PLAN), Some(Reply::Added));
    }

    #[test]
    fn sources_refine_the_plan_that_they_belong_to() {
        assert_eq!(second_drop(Intent::OpenOrRefine, "main.tf", "resource \"net\" \"a\" {}\n"), Some(Reply::Added));
        assert_eq!(
            second_drop(Intent::OpenOrRefine, "main.tf", "resource \"disk\" \"b\" {}\n"),
            Some(Reply::Opened(0))
        );
    }
}
