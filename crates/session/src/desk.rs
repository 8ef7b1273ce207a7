//! What the page has open: whether new files take its place or join it, and the way back.

use std::collections::HashSet;

use whyplan_model::{Form, Plan, Prose, code, prose};
use whyplan_protocol::wire::{Intent, Reply};
use whyplan_protocol::{MOST_UNDONE, Notice, Question, Rearrangement, Remedy, Request, Response, Stage, Supposition};

use crate::trial::Workbench;
use crate::{File, Origin, Refusal, Session};

#[derive(Default)]
pub struct Desk {
    pub open: Option<Session>,
    /// The latest last. Each is kept whole, since its files may have been overwritten by those that replaced it.
    replaced: Vec<Session>,
    bench: Workbench,
}

impl Desk {
    /// About the change that is being tried, or else about what is open.
    pub fn answer(&mut self, request: Request) -> Response {
        match (&mut self.bench.prediction, &mut self.open) {
            (Some(prediction), Some(open)) if request.question != Question::Files => {
                if let Question::Scene(spec) | Question::Highlight(spec, _) = &request.question {
                    prediction.draw_over(open, self.bench.plan, spec);
                }
                prediction.answer(Request { plan: 0, ..request })
            }
            (_, Some(open)) => open.answer(request),
            (_, None) => Response::Failed("Nothing is loaded.".into()),
        }
    }

    pub fn suppose(&mut self, plan: usize, supposition: Supposition) -> Result<Reply, Refusal> {
        let open = self.open.as_ref().ok_or_else(|| Refusal("Nothing is loaded.".into()))?;
        let starts = !matches!(supposition, Supposition::Typed(_) | Supposition::Undo | Supposition::End);
        if starts && self.bench.prediction.is_none() && self.bench.plan != plan {
            self.bench = Workbench::on(plan);
        }
        let trial = self.bench.suppose(open.analysis(), supposition)?;
        Ok(Reply::Tried(if trial.is_predicted { 0 } else { self.bench.plan }, Box::new(trial)))
    }

    pub fn take(
        &mut self,
        intent: Intent,
        files: Vec<File>,
        progress: &mut dyn FnMut(Stage),
    ) -> Result<Reply, Refusal> {
        let reply = self.read(intent, files, progress)?;
        if !matches!(reply, Reply::Declined(_)) {
            self.bench = Workbench::default();
        }
        Ok(reply)
    }

    /// A file whose name has a folder in it came with that folder.
    fn read(
        &mut self,
        intent: Intent,
        mut files: Vec<File>,
        progress: &mut dyn FnMut(Stage),
    ) -> Result<Reply, Refusal> {
        let in_folder =
            if intent == Intent::AddSources && self.open.is_some() { Origin::AmongSources } else { Origin::Found };
        files
            .iter_mut()
            .for_each(|file| file.origin = if file.name.contains('/') { in_folder } else { Origin::Dropped });
        files.iter_mut().filter(|_| intent == Intent::AddBase).for_each(|file| file.origin = Origin::Base);
        let Some(open) = self.open.as_mut().filter(|_| intent != Intent::Open) else {
            return Ok(self.replace(Session::open(files, progress)?));
        };
        let again = files
            .iter_mut()
            .filter(|file| intent == Intent::AddRun && file.origin == Origin::Dropped && open.holds(file));
        again
            .filter(|file| !crate::paths::is_source_path(&file.name))
            .for_each(|file| file.origin = Origin::AnotherRun);
        let mut add = |open: &mut Session, progress: &mut dyn FnMut(Stage)| {
            let (notice, before) = open.add_undoably(files.clone(), progress)?;
            set_aside(&mut self.replaced, before);
            Ok(Reply::Added(notice))
        };
        if intent != Intent::OpenOrRefine {
            return add(open, progress);
        }
        // Variables, locals, a diff or the schemas of providers are nothing by themselves.
        let Ok(alone) = Session::open(files.clone(), progress) else {
            return add(open, progress);
        };
        let (new, loaded) = (plans(&alone), plans(open));
        // The whole log of a run prints its plan again.
        let is_of_open_plan = new.iter().all(is_text) && loaded.iter().any(|it| it.capabilities().lists_variables);
        if is_of_open_plan || new.iter().all(is_log) && !loaded.iter().all(is_log) {
            if let Some(joined) =
                open.with(files.clone(), progress).ok().filter(|it| it.plan_count() == open.plan_count())
            {
                let notice = joined.opening_notice().filter(|_| !new.iter().all(is_log));
                *open = joined;
                return Ok(Reply::Added(notice));
            }
        } else if new.iter().all(is_supplement) && !loaded.iter().all(is_supplement) {
            let unrelated =
                prose![describe(&new[0]), " has nothing in common with ", code(&loaded[0].name), ", which stays open."];
            let added = if shares_a_block(new, loaded) { add(open, progress) } else { Err(Refusal(unrelated)) };
            let declined = |Refusal(text)| Reply::Declined(Notice { text, remedies: vec![Remedy::OpenInstead] });
            return Ok(added.unwrap_or_else(declined));
        } else if new.iter().all(is_supplement) && !(has_state(new) && has_state(loaded)) && shares_a_block(new, loaded)
        {
            return add(open, progress);
        }
        Ok(self.replace(alone))
    }

    pub fn rearrange(&mut self, how: Rearrangement, progress: &mut dyn FnMut(Stage)) -> Result<Reply, Refusal> {
        let gone = || Refusal("That is no longer loaded. Drop its files again.".into());
        let open = self.open.as_mut().ok_or_else(gone)?;
        let reply = Reply::Rearranged(match how {
            Rearrangement::Undo => {
                *open = self.replaced.pop().ok_or_else(gone)?;
                open.analysis().first_plan()
            }
            Rearrangement::AnotherRun(name) => {
                open.take_for_another_run(&name, progress)?;
                plans(open).iter().rposition(|plan| plan.name == name).unwrap_or(0)
            }
            Rearrangement::Remove(name) => {
                open.remove(&name, progress)?;
                open.analysis().first_plan()
            }
            Rearrangement::Swap(earlier, later) => {
                open.swap((earlier, later), progress)?;
                later.min(open.plan_count() - 1)
            }
        });
        self.bench = Workbench::default();
        Ok(reply)
    }

    fn replace(&mut self, new: Session) -> Reply {
        let (first, mut notice) = (new.analysis().first_plan(), new.opening_notice());
        if let Some(old) = &self.open {
            let mut text = prose![code(&plans(&new)[0].name), " took the place of ", code(&plans(old)[0].name), "."];
            notice.into_iter().for_each(|more| text.push(prose![" ", more.text]));
            notice = Some(Notice { text, remedies: vec![Remedy::Rearrange(Rearrangement::Undo), Remedy::KeepBoth] });
        }
        set_aside(&mut self.replaced, self.open.replace(new));
        Reply::Opened(first, notice)
    }
}

fn set_aside(replaced: &mut Vec<Session>, session: Option<Session>) {
    replaced.extend(session);
    replaced.drain(..replaced.len().saturating_sub(MOST_UNDONE));
}

/// Never empty.
fn plans(session: &Session) -> &[Plan] {
    &session.analysis().bundle().plans
}

/// With errors, HCL is a report of its own.
fn is_supplement(plan: &Plan) -> bool {
    matches!(plan.form, Form::State | Form::Sources) && plan.errors.is_empty()
}

fn has_state(plans: &[Plan]) -> bool {
    plans.iter().any(|plan| plan.form == Form::State)
}

fn is_text(plan: &Plan) -> bool {
    matches!(plan.form, Form::Text | Form::Stream) && !plan.instances.is_empty()
}

fn is_log(plan: &Plan) -> bool {
    is_text(plan) && plan.instances.iter().all(|it| it.implied)
}

fn describe(supplement: &Plan) -> Prose {
    if supplement.form == Form::State {
        prose!["The state ", code(&supplement.name)]
    } else {
        "That configuration".into()
    }
}

/// A module's folder by itself has no module path in its addresses, so those are left out of the comparison.
fn shares_a_block(new: &[Plan], loaded: &[Plan]) -> bool {
    let blocks: HashSet<&str> =
        new.iter().flat_map(|plan| &plan.instances).map(|it| it.address.local_block()).collect();
    let mut known = loaded.iter().flat_map(|plan| &plan.instances);
    known.any(|it| blocks.contains(it.address.local_block()))
}
