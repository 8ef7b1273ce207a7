//! Finds the user's place again after files are added. Ids do not outlast a load, but an address does.

use whyplan_protocol::{Inspector, Overview, Question, Request, ResourceId, Response};

use crate::engine::Engine;
use crate::state::Subject;

pub struct Bookmark {
    plan: usize,
    plans: usize,
    /// What was selected, and the address of an instance that it is about.
    subject: Option<(Mark, String)>,
}

enum Mark {
    Resource,
    Cause,
    /// By its rule.
    Finding(String),
    Error,
}

impl Bookmark {
    pub async fn take(engine: &Engine, plan: usize, subject: Option<Subject>) -> Option<Bookmark> {
        let overview = overview(engine, plan).await?;
        let about = match subject {
            Some(Subject::Resource(id)) => inspect(engine, plan, id).await.map(|it| (Mark::Resource, it.resource)),
            Some(Subject::Cause(id)) => {
                let cause = overview.causes.items.iter().find(|it| it.id == id);
                cause.and_then(|it| Some((Mark::Cause, it.root.clone()?)))
            }
            Some(Subject::Finding(id)) => {
                let finding = overview.findings.iter().find(|it| it.id == id);
                finding.and_then(|it| Some((Mark::Finding(it.rule.clone()), it.resources.items.first()?.clone())))
            }
            Some(Subject::Error(id)) => {
                let error = overview.errors.iter().find(|it| it.id == id);
                error.and_then(|it| Some((Mark::Error, it.resources.items.first()?.clone())))
            }
            None => None,
        };
        Some(Bookmark { plan, plans: overview.plans.len(), subject: about.map(|(mark, it)| (mark, it.address)) })
    }

    /// The plan that was added, or else the place where the user was.
    pub async fn find_again(self, engine: &Engine) -> Option<(usize, Option<Subject>)> {
        let plans = overview(engine, 0).await?.plans.len();
        if plans != self.plans {
            return Some((plans.saturating_sub(1), None));
        }
        Some((self.plan, self.subject(engine).await))
    }

    async fn subject(&self, engine: &Engine) -> Option<Subject> {
        let (plan, (mark, address)) = (self.plan, self.subject.as_ref()?);
        let Response::Search(found) = engine.ask(Request { plan, question: Question::Search(address.clone()) }).await?
        else {
            return None;
        };
        let id = found.items.iter().find(|it| it.address == *address)?.id;
        let it = inspect(engine, plan, id).await?;
        match mark {
            Mark::Resource => Some(Subject::Resource(id)),
            // The sources may have joined it with others, and then it starts elsewhere.
            Mark::Cause => {
                let causes = overview(engine, plan).await?.causes.items;
                let own = causes.iter().find(|cause| cause.root.as_ref().is_some_and(|root| root.id == id));
                own.map(|cause| cause.id).or(it.causes.first().copied()).map(Subject::Cause)
            }
            Mark::Finding(rule) => it.findings.iter().find(|it| it.rule == *rule).map(|it| Subject::Finding(it.id)),
            Mark::Error => it.errors.first().map(|it| Subject::Error(it.id)),
        }
    }
}

async fn overview(engine: &Engine, plan: usize) -> Option<Box<Overview>> {
    let answer = engine.ask(Request { plan, question: Question::Overview }).await?;
    if let Response::Overview(overview) = answer { Some(overview) } else { None }
}

async fn inspect(engine: &Engine, plan: usize, id: ResourceId) -> Option<Box<Inspector>> {
    let answer = engine.ask(Request { plan, question: Question::Inspector(id) }).await?;
    if let Response::Inspector(inspector) = answer { Some(inspector) } else { None }
}
