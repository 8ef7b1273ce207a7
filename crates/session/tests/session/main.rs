//! The session as the page uses it.

mod attribution;
mod corpus;
mod exports;
mod hidden;
mod loading;
mod markers;
mod opening;
mod panels;
mod plans;
mod scenes;
mod sharing;
mod snapshot;
mod trying;

use whyplan_protocol::{Format, Question, Request, ResourceId, Response};
use whyplan_session::{File, Session};

/// Asks about the first plan, and takes the answer out of the response of the same name.
macro_rules! ask {
    ($session:expr, $name:ident $(($($argument:expr),*))?) => {
        match $session.answer(whyplan_protocol::Request { plan: 0, question: whyplan_protocol::Question::$name $(($($argument),*))? }) {
            whyplan_protocol::Response::$name(answer) => answer,
            other => panic!("{other:?}"),
        }
    };
}
use ask;

fn file(name: &str, content: impl Into<Vec<u8>>) -> File {
    File::new(name, content.into())
}

fn open(files: impl Into<Vec<File>>) -> Session {
    Session::open(files.into(), &mut |_| {}).unwrap_or_else(|refusal| panic!("{refusal}"))
}

fn example(name: &str) -> File {
    file(name, std::fs::read(format!("{}/../../web/examples/{name}.tfplan", env!("CARGO_MANIFEST_DIR"))).unwrap())
}

fn find(session: &mut Session, address: &str) -> ResourceId {
    ask!(session, Search(address.into())).items.into_iter().find(|found| found.address == address).unwrap().id
}

fn export(session: &Session, format: Format) -> String {
    session.export(None, format, None).unwrap().text
}

fn fails(session: &mut Session, plan: usize, question: Question) -> bool {
    matches!(session.answer(Request { plan, question }), Response::Failed(_))
}
