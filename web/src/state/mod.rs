//! All that the user chose, and the one reducer that changes it. Pan and zoom are not here: see `ui::graph`.

mod spot;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use whyplan_protocol::{
    Action, Lens, Picture, Place, Prose, Remedy, Resource, ResourceId, Room, SceneSpec, Stage, TableQuery, Trial, View,
};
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
    /// Some load has begun, so the next is not that link's.
    has_begun: bool,
    pub dialog: Option<Dialog>,
    /// Every spot since the last load, for Back and Forward. Empty while nothing is open.
    trail: Vec<Spot>,
    /// Visits are numbered across loads, so that going back never shows an id of one plan in another.
    first_visit: usize,
    pub visit: usize,
    /// The folds of the graphs that have any.
    specs: Vec<SceneSpec>,
    room: Room,
    /// A selected change is lit among all the others, and not shown alone with its path.
    keeps_whole: bool,
    /// The filters and the order of the table.
    pub table: TableQuery,
    /// An example is open, or is being opened: the way back leads to the empty page.
    pub is_example: bool,
    wants_example: bool,
    /// The change that is being tried.
    pub trial: Option<Trial>,
    /// Counts the plans that trying has put on the screen.
    pub revision: u32,
    /// Counts the texts for the editor that were not typed in it.
    pub edition: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Alert {
    pub text: Prose,
    /// The link that could not be fetched.
    pub link: Option<Link>,
    pub remedies: Vec<Remedy>,
    /// Else it only tells what came of the files.
    pub is_refusal: bool,
}

impl Alert {
    pub fn refusal(text: Prose) -> Alert {
        Alert { text, link: None, remedies: Vec::new(), is_refusal: true }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Dialog {
    Source(Place),
    /// With what the box holds at first.
    Link(String),
    Paste,
    Files,
    Console,
    Share(whyplan_protocol::Format, Option<whyplan_protocol::Picture>),
    Redacted,
    Privacy,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// The next load is that of an example.
    ChoseExample,
    Began,
    Progressed(Stage),
    /// With the plan to show.
    Opened(usize),
    Added {
        plan: usize,
        subject: Option<Subject>,
    },
    /// `trial` is `None` after the way back to the real plan.
    Tried {
        plan: usize,
        trial: Option<Box<Trial>>,
        was_typed: bool,
    },
    Refused(Prose),
    Told(Alert),
    Cancelled,
    Restored,
    Closed,
    DismissAlert,
    DismissNotes,
    ShowPlan(usize),
    /// Shows a view of this plan or another.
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
    Resized(Room),
    ShowOnly(Option<Lens>),
    ShowPath(bool),
    Filter(TableQuery),
    /// Shows the changes of a cause in the table, and nothing else.
    List(usize),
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

    /// Whether the history's entry is to be overwritten. An example leaves the empty page its own.
    pub fn is_first_visit(&self) -> bool {
        self.visit == self.first_visit && !self.is_example
    }

    pub fn leaves_example(&self, visit: usize) -> bool {
        self.is_example && visit < self.first_visit
    }

    pub fn spec(&self, view: View) -> SceneSpec {
        let kept = self.specs.iter().find(|spec| spec.view == view).cloned();
        let spec = kept.unwrap_or(SceneSpec { view, ..SceneSpec::default() });
        let chosen = self.spot().filter(|spot| spot.probe.is_none() && !self.keeps_whole).and_then(Spot::resource);
        SceneSpec { room: self.room, path_to: chosen, ..spec }
    }

    /// The graph on the screen. Under another view there is none.
    pub fn picture(&self, tab: Tab) -> Option<Picture> {
        let Tab::Graph(view) = tab else { return None };
        Some(Picture { spec: self.spec(view), lit: self.spot()?.focus() })
    }

    fn apply(&mut self, event: Event) {
        let spot = self.spot().unwrap_or_default();
        match event {
            Event::ChoseExample => self.wants_example = true,
            Event::Began => {
                if std::mem::replace(&mut self.has_begun, true) {
                    self.notes.clear();
                }
                (self.progress, self.alert) = (Some(Stage::Reading(0)), None);
            }
            Event::Progressed(progress) => self.progress = Some(progress),
            Event::Opened(plan) => self.begin(Some(Spot { plan, ..Spot::default() })),
            Event::Added { plan, subject } => {
                let tab = spot.tab.filter(|_| plan == spot.plan);
                self.begin(Some(Spot {
                    plan,
                    tab,
                    subject,
                    probe: None,
                    is_inside: spot.is_inside || subject.is_some(),
                }));
            }
            Event::Tried { plan, trial, was_typed } => self.show_trial(
                Spot { plan, tab: spot.tab, is_inside: true, ..Spot::default() },
                trial.map(|it| *it),
                was_typed,
            ),
            Event::Refused(text) => (self.progress, self.alert) = (None, Some(Alert::refusal(text))),
            Event::Told(alert) => (self.progress, self.alert) = (None, Some(alert)),
            // A new worker knows nothing of the trial.
            Event::Restored if self.trial.is_some() => {
                let alert = self.alert.take();
                self.begin(Some(Spot::default()));
                self.alert = alert;
            }
            Event::Cancelled | Event::Restored => (self.progress, self.wants_example) = (None, false),
            Event::Closed => self.begin(None),
            Event::DismissAlert => self.alert = None,
            Event::DismissNotes => self.notes.clear(),
            Event::ShowPlan(plan) => self.go(spot.in_plan(plan)),
            Event::ShowTabIn(_, tab @ Tab::Graph(View::Units)) => {
                self.go(Spot { tab: Some(tab), ..spot.selecting(None) })
            }
            Event::ShowTabIn(plan, tab) => self.go(Spot { tab: Some(tab), ..spot.in_plan(plan) }),
            Event::Select(subject) => self.go(spot.selecting(Some(subject))),
            Event::SelectIn(plan, id) => self.go(spot.in_plan(plan).selecting(Some(Subject::Resource(id)))),
            Event::Find(resource) => self.find(spot, &resource),
            Event::Deselect => self.go(spot.selecting(None)),
            Event::Toggle(probe) => self.go(Spot { probe: (spot.probe != Some(probe)).then_some(probe), ..spot }),
            Event::Fold(spec) => self.keep(spec),
            Event::Resized(room) => self.room = room,
            Event::ShowOnly(only) => self.keep(SceneSpec { only, ..self.spec(View::Causes) }),
            Event::ShowPath(is_on) => self.keeps_whole = !is_on,
            Event::Filter(query) => self.table = query,
            Event::List(cause) => {
                self.go(Spot { tab: Some(Tab::Table), ..spot });
                self.table = TableQuery { cause: Some(cause), ..self.table.unfiltered() };
            }
            Event::ShowDialog(dialog) => self.dialog = dialog,
            Event::Return(visit) if (self.first_visit..self.first_visit + self.trail.len()).contains(&visit) => {
                self.arrive(visit, spot);
            }
            Event::Return(_) => {}
        }
    }

    fn begin(&mut self, spot: Option<Spot>) {
        let is_example = self.wants_example && spot.is_some();
        let visit = self.first_visit + self.trail.len() + usize::from(is_example);
        // The notes of a link belong to the first load, which is that link's.
        let notes = if self.load == 0 { std::mem::take(&mut self.notes) } else { Vec::new() };
        let trail = Vec::from_iter(spot);
        *self = State { load: self.load + 1, notes, trail, first_visit: visit, visit, is_example, ..State::default() };
        self.table.cause = spot.and_then(Spot::cause);
    }

    /// Ids mean nothing in another prediction, so the selection and the way back start anew. The folds of the causes
    /// stay, since a prediction is drawn over the real plan's scene.
    fn show_trial(&mut self, spot: Spot, trial: Option<Trial>, was_typed: bool) {
        let is_other_plan = self.spot().is_some_and(|now| now.plan != spot.plan);
        if is_other_plan || [&self.trial, &trial].into_iter().flatten().any(|trial| trial.is_predicted) {
            (self.trail, self.first_visit) = (vec![spot], self.visit);
            self.specs.retain(|it| !is_other_plan && it.view == View::Causes && it.show.is_none());
            self.table = TableQuery::default();
            self.revision += 1;
        }
        self.edition += u32::from(!was_typed);
        (self.trial, self.dialog) = (trial, None);
    }

    fn go(&mut self, to: Spot) {
        if let Some(from) = self.spot().filter(|&from| from != to) {
            self.trail.push(to);
            self.arrive(self.first_visit + self.trail.len() - 1, from);
        }
    }

    fn arrive(&mut self, visit: usize, from: Spot) {
        (self.visit, self.dialog) = (visit, None);
        let to = self.spot().unwrap_or_default();
        if to.plan != from.plan {
            (self.specs, self.table) = Default::default();
        }
        // The table follows the chosen cause, and keeps it while the user goes through its rows.
        let is_on_row = to.tab == Some(Tab::Table) && to.resource().is_some();
        if to.cause() != from.cause() && (to.cause().is_some() || (self.table.cause == from.cause() && !is_on_row)) {
            self.table.cause = to.cause();
        }
        // What a lens hides could not be lit.
        if to.subject.is_some() && to.resource().is_none() && to.subject != from.subject {
            self.specs.iter_mut().for_each(|spec| spec.only = None);
        }
    }

    fn find(&mut self, spot: Spot, resource: &Resource) {
        // What does not change has no card among the causes.
        let spot = spot.selecting(Some(Subject::Resource(resource.id)));
        let is_hidden = resource.action == Action::NoOp && matches!(spot.tab, None | Some(Tab::Graph(View::Causes)));
        let tab = if is_hidden { Some(Tab::Graph(View::AllResources)) } else { spot.tab };
        self.table = self.table.unfiltered();
        for view in self.keeps_whole.then_some(View::Causes).into_iter().chain([View::AllResources]) {
            self.keep(SceneSpec { show: Some(resource.id), only: None, ..self.spec(view) });
        }
        self.go(Spot { tab, ..spot });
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
