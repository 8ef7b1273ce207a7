//! The page's worker: a [`Desk`] behind `postMessage`. The messages are those of [`wire`].

mod files;
mod warm_up;

use futures_channel::mpsc;
use js_sys::{Array, Date, Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};
use whyplan_protocol::Stage;
use whyplan_protocol::wire::{self, Command, Intent, Reply};
use whyplan_session::{Desk, Refusal};

use self::warm_up::WarmUp;

/// The page draws itself meanwhile, and sends a file that was dropped before it started.
const BEFORE_WARM_UP_MS: i32 = 30;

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
        let (mut desk, mut warm_up) = (Desk::default(), WarmUp::default());
        loop {
            let message = match inbox.try_recv() {
                Ok(message) => message,
                Err(_) if !warm_up.is_done() => {
                    warm_up.step();
                    pause(0).await;
                    continue;
                }
                Err(_) => {
                    let Ok(message) = inbox.recv().await else { return };
                    message
                }
            };
            warm_up = WarmUp::default();
            post(&match wire::decode(&message.get(0).unchecked_into::<Uint8Array>().to_vec()) {
                Some(command) => obey(&mut desk, &mut warm_up, command, &message.get(1).unchecked_into()).await,
                None => Reply::Refused("The page and its worker are of different versions. Reload the page.".into()),
            });
            if !warm_up.is_done() {
                pause(BEFORE_WARM_UP_MS).await;
            }
        }
    });
}

/// Lets messages arrive.
async fn pause(milliseconds: i32) {
    let mut start = |done, _| _ = scope().set_timeout_with_callback_and_timeout_and_arguments_0(&done, milliseconds);
    _ = JsFuture::from(Promise::new(&mut start)).await;
}

async fn obey(desk: &mut Desk, warm_up: &mut WarmUp, command: Command, files: &Array) -> Reply {
    let refused = |refusal: Refusal| Reply::Refused(refusal.0);
    match command {
        Command::WarmUp => {
            *warm_up = WarmUp::new(files::read(files, &mut |_| {}).await.unwrap_or_default());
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
    scope().post_message(&files::copies(handles, &files)).unwrap_throw();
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
