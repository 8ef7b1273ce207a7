//! The page's end of the worker. The worker answers in order, so a queue pairs its replies with their requests.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use futures_channel::oneshot;
use gloo::events::{EventListener, EventListenerOptions};
use js_sys::{Array, Uint8Array, WebAssembly};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Blob, Event, File, MessageEvent, Url, Worker};
use whyplan_protocol::wire::{self, Command, Reply};
use whyplan_protocol::{Request, Response, Stage};
use yew::Callback;

use crate::browser::lock::Locked;

/// Follows wasm-bindgen's glue in the worker's script. The first message is the compiled module.
const WORKER_START: &str =
    "\nonmessage = ({ data }) => { wasm_bindgen.initSync({ module: data }); wasm_bindgen.serve(); };";

#[derive(Clone)]
pub struct Engine(Rc<Shared>);

pub enum News {
    Progress(Stage),
    /// Comes before the reply to each load.
    Copied(Vec<File>),
    /// What it had loaded went with it.
    Died,
}

struct Shared {
    script_url: String,
    module: WebAssembly::Module,
    running: RefCell<Option<Running>>,
    waiting: RefCell<VecDeque<oneshot::Sender<Reply>>>,
    listener: RefCell<Callback<News>>,
}

struct Running {
    worker: Worker,
    _listeners: [EventListener; 2],
}

impl Engine {
    /// Returns once the worker runs. Until a drop comes, it warms up on the sample.
    pub async fn start(_: Locked, glue: &str, module: WebAssembly::Module, sample: &[File]) -> Result<Engine, JsValue> {
        let script = Blob::new_with_str_sequence(&Array::of2(&glue.into(), &WORKER_START.into()))?;
        let engine = Engine(Rc::new(Shared {
            script_url: Url::create_object_url_with_blob(&script)?,
            module,
            running: RefCell::default(),
            waiting: RefCell::default(),
            listener: RefCell::default(),
        }));
        engine.send(&Command::WarmUp, sample).await.ok_or("the worker did not start")?;
        Ok(engine)
    }

    pub fn listen(&self, listener: Callback<News>) {
        self.0.listener.replace(listener);
    }

    /// `None` if the worker was stopped before it replied.
    pub fn send(&self, command: &Command, files: &[File]) -> impl Future<Output = Option<Reply>> + use<> {
        let (sender, receiver) = oneshot::channel();
        let message = Array::of2(&Uint8Array::from(&wire::encode(command)[..]), &files.iter().collect::<Array>());
        if self.worker().and_then(|worker| worker.post_message(&message)).is_ok() {
            self.0.waiting.borrow_mut().push_back(sender);
        }
        async { receiver.await.ok() }
    }

    pub async fn ask(&self, request: Request) -> Option<Response> {
        match self.send(&Command::Ask(request), &[]).await? {
            Reply::Answer(response) => Some(response),
            _ => None,
        }
    }

    /// The only way to interrupt a worker. The next command starts another.
    pub fn stop(&self) {
        if let Some(running) = self.0.running.take() {
            running.worker.terminate();
        }
        self.0.waiting.take();
    }

    fn worker(&self) -> Result<Worker, JsValue> {
        if let Some(running) = &*self.0.running.borrow() {
            return Ok(running.worker.clone());
        }
        let worker = Worker::new(&self.0.script_url)?;
        worker.post_message(&self.0.module)?;
        let listen = |name, handle: fn(&Engine, &Event)| {
            let (engine, options) = (self.clone(), EventListenerOptions::enable_prevent_default());
            EventListener::new_with_options(&worker, name, options, move |event| handle(&engine, event))
        };
        let _listeners = [listen("message", Engine::receive), listen("error", Engine::bury)];
        self.0.running.replace(Some(Running { worker: worker.clone(), _listeners }));
        Ok(worker)
    }

    fn receive(&self, event: &Event) {
        let data = event.unchecked_ref::<MessageEvent>().data();
        if let Some(files) = data.dyn_ref::<Array>() {
            return self.tell(News::Copied(files.iter().map(JsCast::unchecked_into).collect()));
        }
        let bytes = data.unchecked_into::<Uint8Array>().to_vec();
        match wire::decode(&bytes) {
            Some(Reply::Progress(progress)) => self.tell(News::Progress(progress)),
            Some(reply) => {
                let waiting = self.0.waiting.borrow_mut().pop_front();
                // Whoever asked may have left the screen since.
                if let Some(sender) = waiting {
                    let _ = sender.send(reply);
                }
            }
            None => self.bury(event),
        }
    }

    /// After a trap the worker's memory cannot be trusted.
    fn bury(&self, event: &Event) {
        event.prevent_default();
        self.stop();
        self.tell(News::Died);
    }

    fn tell(&self, news: News) {
        let listener = self.0.listener.borrow().clone();
        listener.emit(news);
    }
}

impl PartialEq for Engine {
    fn eq(&self, other: &Engine) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}
