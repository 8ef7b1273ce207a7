//! The page's worker: a [`Desk`] behind `postMessage`. The messages are those of [`wire`].

mod files;
mod warm_up;

use futures_channel::mpsc;
use js_sys::{Array, Date, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};
use whyplan_protocol::Stage;
use whyplan_protocol::wire::{self, Command, Intent, Reply};
use whyplan_session::{Desk, Refusal};

/// How far along the stage of reading the files are once they are in memory.
const COPIED_PERCENT: u8 = 20;

/// Each report has the page paint, which takes a core from the reading.
const PROGRESS_EVERY_MS: f64 = 200.0;

/// Answers the page's messages from now on.
#[wasm_bindgen]
pub fn serve() {
    // Reading files is asynchronous, and replies must keep the order of their commands.
    let (sender, mut inbox) = mpsc::unbounded::<Array>();
    let on_message = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
        let _ = sender.unbounded_send(event.data().unchecked_into());
    });
    scope().set_onmessage(Some(on_message.into_js_value().unchecked_ref()));
    spawn_local(async move {
        let mut desk = Desk::default();
        while let Ok(message) = inbox.recv().await {
            post(&match wire::decode(&message.get(0).unchecked_into::<Uint8Array>().to_vec()) {
                Some(command) => obey(&mut desk, command, &message.get(1).unchecked_into()).await,
                None => Reply::Refused("The page and its worker are of different versions. Reload the page.".into()),
            });
        }
    });
}

async fn obey(desk: &mut Desk, command: Command, files: &Array) -> Reply {
    let refused = |refusal: Refusal| Reply::Refused(refusal.0);
    match command {
        Command::WarmUp => {
            warm_up::run(files::read(files, &mut |_| {}).await.unwrap_or_default());
            Reply::Warm
        }
        Command::Load(intent) => load(desk, intent, files).await.unwrap_or_else(refused),
        Command::Rearrange(how) => desk.rearrange(how, &mut |_| {}).unwrap_or_else(refused),
        Command::Suppose(plan, supposition) => desk.suppose(plan, supposition).unwrap_or_else(refused),
        Command::Ask(request) => Reply::Answer(desk.answer(request)),
    }
}

async fn load(desk: &mut Desk, intent: Intent, handles: &Array) -> Result<Reply, Refusal> {
    let mut last = f64::NEG_INFINITY;
    let mut tell = |stage| {
        if Date::now() - last >= PROGRESS_EVERY_MS || !matches!(stage, Stage::Reading(_) | Stage::Checking) {
            last = Date::now();
            post(&Reply::Progress(stage));
        }
    };
    let files =
        files::read(handles, &mut |share| tell(Stage::Reading((share * f64::from(COPIED_PERCENT)) as u8))).await?;
    desk.take(intent, files, &mut |stage| {
        tell(match stage {
            Stage::Reading(read) => Stage::Reading(COPIED_PERCENT + read.min(100) / 10 * ((100 - COPIED_PERCENT) / 10)),
            later => later,
        });
    })
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn post(reply: &Reply) {
    let bytes = Uint8Array::from(&wire::encode(reply)[..]);
    // A reply that is lost would leave the page waiting, whereas it recovers from a worker that throws.
    scope().post_message_with_transfer(&bytes, &Array::of1(&bytes.buffer())).unwrap_throw();
}
