//! All that the user chose, and the one reducer that changes it. Pan and zoom are not here: see `ui::graph`.

mod spot;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use whyplan_protocol::{Action, Place, Prose, Resource, ResourceId, SceneSpec, Stage, View};
use yew::Reducible;

pub use self::spot::{Probe, Spot, Subject, Tab};
use crate::link::Link;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    /// Counts the loads. Ids mean nothing outside their own.
    pub load: u32,
    pub progress: Option<Stage>,
    pub alert: Option<Alert>,
    /// About the link that the page opened with.
    pub notes: Vec<String>,
    pub dialog: Option<Dialog>,
    /// Every spot since the last load, for Back and Forward. Empty while nothing is open.
    trail: Vec<Spot>,
    /// Visits are numbered across loads, so that going back never shows an id of one plan in another.
    first_visit: usize,
    pub visit: usize,
    /// The folds of the graphs that have any.
    specs: Vec<SceneSpec>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Alert {
    pub text: Prose,
    /// The link that could not be fetched.
    pub link: Option<Link>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Dialog {
    Source(Place),
    /// With what the box holds at first.
    Link(String),
    Redacted,
    Privacy,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Began,
    Progressed(Stage),
    /// With the plan to show.
    Opened(usize),
    Added {
        plan: usize,
        resource: Option<ResourceId>,
    },
    Refused(Prose),
    Cancelled,
    Restored,
    Closed,
    DismissAlert,
    DismissNotes,
    ShowPlan(usize),
    ShowTab(Tab),
    /// Shows a view of another plan.
    ShowTabIn(usize, Tab),
    Select(Subject),
    /// Selects an instance of another plan.
    SelectIn(usize, ResourceId),
    /// Selects an instance and unfolds what hides it.
    Find(Resource),
    Deselect,
    /// Tries something on the selection, or stops trying it.
    Toggle(Probe),
    Fold(SceneSpec),
    ShowDialog(Option<Dialog>),
    Return(usize),
}

impl State {
    pub fn opening_with(notes: Vec<String>, alert: Option<Alert>) -> State {
        State { notes, alert, ..State::default() }
    }

    /// `None` while nothing is open.
    pub fn spot(&self) -> Option<Spot> {
        self.trail.get(self.visit - self.first_visit).copied()
    }

    pub fn is_first_visit(&self) -> bool {
        self.visit == self.first_visit
    }

    pub fn spec(&self, view: View) -> SceneSpec {
        self.specs.iter().find(|spec| spec.view == view).cloned().unwrap_or(SceneSpec { view, ..SceneSpec::default() })
    }

    fn apply(&mut self, event: Event) {
        let spot = self.spot().unwrap_or_default();
        match event {
            Event::Began => (self.progress, self.alert) = (Some(Stage::Reading(0)), None),
            Event::Progressed(progress) => self.progress = Some(progress),
            Event::Opened(plan) => self.begin(Some(Spot { plan, ..Spot::default() })),
            Event::Added { plan, resource } => {
                let tab = spot.tab.filter(|_| plan == spot.plan);
                self.begin(Some(Spot { plan, tab, subject: resource.map(Subject::Resource), probe: None }));
            }
            Event::Refused(text) => (self.progress, self.alert) = (None, Some(Alert { text, link: None })),
            Event::Cancelled | Event::Restored => self.progress = None,
            Event::Closed => self.begin(None),
            Event::DismissAlert => self.alert = None,
            Event::DismissNotes => self.notes.clear(),
            Event::ShowPlan(plan) => self.go(spot.in_plan(plan)),
            Event::ShowTab(tab) => self.go(Spot { tab: Some(tab), ..spot }),
            Event::ShowTabIn(plan, tab) => self.go(Spot { tab: Some(tab), ..spot.in_plan(plan) }),
            Event::Select(subject) => self.go(spot.selecting(Some(subject))),
            Event::SelectIn(plan, id) => self.go(spot.in_plan(plan).selecting(Some(Subject::Resource(id)))),
            Event::Find(resource) => self.find(spot, &resource),
            Event::Deselect => self.go(spot.selecting(None)),
            Event::Toggle(probe) => self.go(Spot { probe: (spot.probe != Some(probe)).then_some(probe), ..spot }),
            Event::Fold(spec) => self.keep(spec),
            Event::ShowDialog(dialog) => self.dialog = dialog,
            Event::Return(visit) if (self.first_visit..self.first_visit + self.trail.len()).contains(&visit) => {
                self.arrive(visit, spot);
            }
            Event::Return(_) => {}
        }
    }

    fn begin(&mut self, spot: Option<Spot>) {
        let visit = self.first_visit + self.trail.len();
        // The notes of a link belong to the first load, which is that link's.
        let notes = if self.load == 0 { std::mem::take(&mut self.notes) } else { Vec::new() };
        let trail = Vec::from_iter(spot);
        *self = State { load: self.load + 1, notes, trail, first_visit: visit, visit, ..State::default() };
    }

    fn go(&mut self, to: Spot) {
        if let Some(from) = self.spot().filter(|&from| from != to) {
            self.trail.push(to);
            self.arrive(self.first_visit + self.trail.len() - 1, from);
        }
    }

    fn arrive(&mut self, visit: usize, from: Spot) {
        (self.visit, self.dialog) = (visit, None);
        if self.spot().is_some_and(|spot| spot.plan != from.plan) {
            self.specs.clear();
        }
    }

    fn find(&mut self, spot: Spot, resource: &Resource) {
        // What does not change has no card among the causes.
        let is_hidden = resource.action == Action::NoOp && matches!(spot.tab, None | Some(Tab::Graph(View::Causes)));
        let tab = if is_hidden { Some(Tab::Graph(View::AllResources)) } else { spot.tab };
        for view in [View::Causes, View::AllResources] {
            self.keep(SceneSpec { show: Some(resource.id), ..self.spec(view) });
        }
        self.go(Spot { tab, ..spot.selecting(Some(Subject::Resource(resource.id))) });
    }

    fn keep(&mut self, spec: SceneSpec) {
        self.specs.retain(|kept| kept.view != spec.view);
        self.specs.push(spec);
    }
}

impl Reducible for State {
    type Action = Event;

    fn reduce(mut self: Rc<State>, event: Event) -> Rc<State> {
        Rc::make_mut(&mut self).apply(event);
        self
    }
}
