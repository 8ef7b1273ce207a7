//! Takes files to the worker, and brings back what was loaded when a worker is lost.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use wasm_bindgen_futures::spawn_local;
use web_sys::File;
use whyplan_protocol::wire::{Command, Intent, Reply};
use whyplan_protocol::{MOST_UNDONE, Notice, Prose, Rearrangement, Remedy, Stage, Supposition};
use yew::UseReducerDispatcher;

use crate::bookmark::Bookmark;
use crate::engine::{Engine, News};
use crate::link::Link;
use crate::state::{Alert, Dialog, Event, State, Subject, Tab};

const DIED: &str = "The worker that reads plans stopped: it ran out of memory or met a bug. \
    A new one is ready for the next file. The whyplan program may manage a plan that a browser cannot.";
const LOST: &str = "The files that were open could not be read again. Drop them once more.";

/// What the page opens with.
#[derive(Clone, Default, PartialEq)]
pub struct Arrival {
    pub files: Vec<File>,
    pub notes: Vec<String>,
    pub alert: Option<Alert>,
}

impl Arrival {
    pub fn of(file: File) -> Arrival {
        Arrival { files: vec![file], ..Arrival::default() }
    }

    pub fn failed(fault: &str, link: Option<Link>) -> Arrival {
        Arrival { alert: Some(Alert { link, ..Alert::refusal(fault.into()) }), ..Arrival::default() }
    }
}

#[derive(Clone)]
pub struct Loader(Rc<Shared>);

type Step = (Command, Vec<File>);

struct Shared {
    engine: Engine,
    dispatcher: UseReducerDispatcher<State>,
    /// How what is open came about. The page reads none of the bytes behind these handles.
    open: RefCell<Vec<Step>>,
    /// The same of what it took the place of, the latest last.
    replaced: RefCell<Vec<Vec<Step>>>,
    /// The files of the last drop, for a remedy that sends them again.
    last: RefCell<Vec<File>>,
    /// The files of the load that the worker is about to answer, as they can be read again.
    copies: RefCell<Vec<File>>,
    is_restoring: Cell<bool>,
    /// A dropped folder is being listed, and the worker has nothing of it yet.
    is_listing: Cell<bool>,
    /// The first is with the worker. Of texts that are typed meanwhile, only the last is kept.
    suppositions: RefCell<Vec<Supposition>>,
    /// The plan and the selection on the screen, to come back to after files are added.
    looking_at: Cell<(usize, Option<Subject>)>,
}

impl Loader {
    pub fn new(engine: Engine, dispatcher: UseReducerDispatcher<State>) -> Loader {
        let (open, replaced, last, copies, is_restoring, is_listing, suppositions, looking_at) = Default::default();
        let loader = Loader(Rc::new(Shared {
            engine: engine.clone(),
            dispatcher,
            open,
            replaced,
            last,
            copies,
            is_restoring,
            is_listing,
            suppositions,
            looking_at,
        }));
        let hearer = loader.clone();
        engine.listen((move |news| hearer.hear(news)).into());
        loader
    }

    pub fn note_looking_at(&self, plan: usize, subject: Option<Subject>) {
        self.0.looking_at.set((plan, subject));
    }

    pub fn take(&self, files: Vec<File>, intent: Intent) {
        if !files.is_empty() {
            let loader = self.clone();
            spawn_local(async move { loader.load(files, intent).await.unwrap_or_default() });
        }
    }

    /// Listing a large folder takes a while, so it shows as progress and can be cancelled.
    pub fn take_when_listed(&self, files: impl Future<Output = Result<Vec<File>, Prose>> + 'static, intent: Intent) {
        let loader = self.clone();
        self.0.is_listing.set(true);
        self.send(Event::Progressed(Stage::Reading(0)));
        spawn_local(async move {
            match (files.await, loader.0.is_listing.take()) {
                (_, false) => {}
                (Ok(files), true) => loader.take(files, intent),
                (Err(fault), true) => loader.send(Event::Refused(fault)),
            }
        });
    }

    pub fn apply(&self, remedy: Remedy) {
        let (loader, last) = (self.clone(), self.0.last.borrow().clone());
        match remedy {
            Remedy::ShowFiles => self.send(Event::ShowDialog(Some(Dialog::Files))),
            Remedy::OpenInstead => self.take(last, Intent::Open),
            Remedy::Rearrange(how) => spawn_local(async move { loader.rearrange(how).await.unwrap_or_default() }),
            Remedy::KeepBoth => spawn_local(async move {
                if loader.rearrange(Rearrangement::Undo).await.is_some() {
                    loader.0.looking_at.take();
                    loader.take(last, Intent::AddRun);
                }
            }),
        }
    }

    pub fn suppose(&self, plan: usize, supposition: Supposition) {
        let mut waiting = self.0.suppositions.borrow_mut();
        if matches!((&waiting[..], &supposition), ([_, .., Supposition::Typed(_)], Supposition::Typed(_))) {
            waiting.pop();
        }
        waiting.push(supposition);
        if waiting.len() == 1 {
            let loader = self.clone();
            spawn_local(async move { loader.send_suppositions(plan).await });
        }
    }

    async fn send_suppositions(&self, plan: usize) {
        let first = || self.0.suppositions.borrow().first().cloned();
        while let Some(supposition) = first() {
            let (was_typed, ends) = (matches!(supposition, Supposition::Typed(_)), supposition == Supposition::End);
            match self.0.engine.send(&Command::Suppose(plan, supposition), &[]).await {
                Some(Reply::Tried(plan, trial)) => {
                    self.send(Event::Tried { plan, trial: (!ends).then_some(trial), was_typed })
                }
                Some(Reply::Refused(reason)) => _ = self.refuse(reason),
                _ => {}
            }
            self.0.suppositions.borrow_mut().remove(0);
        }
    }

    pub fn can_undo(&self) -> bool {
        !self.0.replaced.borrow().is_empty()
    }

    pub fn cancel(&self) {
        self.send(Event::Cancelled);
        if !self.0.is_listing.take() {
            self.0.engine.stop();
            self.restore();
        }
    }

    /// Forgets the plan, and frees the worker's memory with it.
    pub fn close(&self) {
        self.0.engine.stop();
        self.0.open.take();
        self.0.replaced.take();
        self.0.last.take();
        self.send(Event::Closed);
    }

    fn send(&self, event: Event) {
        self.0.dispatcher.dispatch(event);
    }

    fn hear(&self, news: News) {
        match news {
            News::Progress(progress) => self.send(Event::Progressed(progress)),
            News::Copied(files) => _ = self.0.copies.replace(files),
            News::Died => {
                self.send(Event::Refused(DIED.into()));
                self.restore();
            }
        }
    }

    async fn load(&self, files: Vec<File>, intent: Intent) -> Option<()> {
        let (plan, subject) = self.0.looking_at.get();
        self.send(Event::Began);
        let is_empty = self.0.open.borrow().is_empty();
        let before = if is_empty { None } else { Some(Bookmark::take(&self.0.engine, plan, subject).await?) };
        self.0.last.replace(files.clone());
        let reply = self.0.engine.send(&Command::Load(intent), &files).await?;
        let files = self.0.copies.take();
        let notice = match reply {
            Reply::Opened(plan, notice) => {
                if !is_empty {
                    crate::browser::history::forget_link();
                }
                self.set_aside(self.0.open.replace(vec![(Command::Load(Intent::Open), files)]));
                self.send(Event::Opened(plan));
                notice
            }
            Reply::Added(notice) => {
                let intent = if intent == Intent::OpenOrRefine { Intent::Add } else { intent };
                if notice.iter().flat_map(|it| &it.remedies).any(|it| *it == Remedy::Rearrange(Rearrangement::Undo)) {
                    self.set_aside(self.0.open.borrow().clone());
                }
                self.0.open.borrow_mut().push((Command::Load(intent), files));
                let found = async { before?.find_again(&self.0.engine).await };
                let (plan, subject) = found.await.unwrap_or_default();
                self.send(Event::Added { plan, subject });
                notice
            }
            Reply::Declined(Notice { text, remedies }) => {
                self.send(Event::Told(Alert { remedies, ..Alert::refusal(text) }));
                None
            }
            Reply::Refused(reason) => return self.refuse(reason),
            Reply::Rearranged(_) | Reply::Tried(..) | Reply::Progress(_) | Reply::Answer(_) | Reply::Warm => None,
        };
        let Notice { text, remedies } = notice?;
        self.send(Event::Told(Alert { text, remedies, link: None, is_refusal: false }));
        Some(())
    }

    async fn rearrange(&self, how: Rearrangement) -> Option<()> {
        self.send(Event::Began);
        let command = Command::Rearrange(how.clone());
        let plan = match self.0.engine.send(&command, &[]).await? {
            Reply::Rearranged(plan) => plan,
            Reply::Refused(reason) => return self.refuse(reason),
            _ => return None,
        };
        self.send(Event::Opened(plan));
        if let Rearrangement::Swap(earlier, _) = how {
            self.send(Event::ShowTabIn(plan, Tab::Comparison(earlier)));
        }
        match how {
            Rearrangement::Undo => _ = self.0.open.replace(self.0.replaced.borrow_mut().pop().unwrap_or_default()),
            _ => self.0.open.borrow_mut().push((command, Vec::new())),
        }
        Some(())
    }

    fn set_aside(&self, steps: Vec<Step>) {
        let mut all = self.0.replaced.borrow_mut();
        all.extend((!steps.is_empty()).then_some(steps));
        let excess = all.len().saturating_sub(MOST_UNDONE);
        all.drain(..excess);
    }

    fn refuse(&self, reason: Prose) -> Option<()> {
        self.send(Event::Refused(reason));
        None
    }

    /// The same files give the same ids, so the screen can stay as it is.
    fn restore(&self) {
        self.0.replaced.take();
        let steps = self.0.open.borrow().clone();
        if steps.is_empty() {
            return;
        }
        // A second failure, or a second Cancel, ends the attempt.
        if self.0.is_restoring.replace(true) {
            return self.give_up();
        }
        // All are sent at once, so that no question comes between them.
        let replies: Vec<_> = steps.iter().map(|(command, files)| self.0.engine.send(command, files)).collect();
        let loader = self.clone();
        spawn_local(async move {
            let mut is_whole = Some(true);
            for reply in replies {
                is_whole = is_whole.zip(reply.await).map(|(so_far, it)| so_far && !matches!(it, Reply::Refused(_)));
            }
            loader.0.is_restoring.set(false);
            match is_whole {
                Some(true) => loader.send(Event::Restored),
                Some(false) => loader.give_up(),
                None => {}
            }
        });
    }

    fn give_up(&self) {
        self.close();
        self.send(Event::Refused(LOST.into()));
    }
}

impl PartialEq for Loader {
    fn eq(&self, other: &Loader) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}
