//! Browsers compile a wasm function at its first call, and compile it well once it has run for a while.
//! Explaining a made-up plan while the page is still empty moves that work to before the drop.

use whyplan_protocol::{Question, Request, SceneSpec};
use whyplan_session::{File, Session};

const STACKS: usize = 60;

const CONFIGURATION: &str = r#"{"root_module":{"resources":[
    {"address":"net.a","mode":"managed","type":"net","name":"a","count_expression":{"constant_value":2},
     "expressions":{"range":{"constant_value":"b"}}},
    {"address":"host.a","mode":"managed","type":"host","name":"a","count_expression":{"constant_value":2},
     "expressions":{"range":{"references":["net.a","count.index"]}}}]}}"#;

pub fn run() {
    if let Some(mut session) = open() {
        for question in [Question::Overview, Question::Scene(SceneSpec::default())] {
            session.answer(Request { plan: 0, question });
        }
    }
}

fn open() -> Option<Session> {
    let changes: Vec<String> = (0..STACKS).flat_map(|index| [change("net", index), change("host", index)]).collect();
    let plan = format!(
        r#"{{"format_version":"1.2","resource_changes":[{}],"configuration":{CONFIGURATION}}}"#,
        changes.join(",")
    );
    Session::open(vec![File::new("", plan)], &mut |_| {}).ok()
}

fn change(kind: &str, index: usize) -> String {
    let (old, new, is_unknown) = match kind {
        "net" => ("a".to_owned(), r#""b""#, false),
        _ => (format!("net-0a1b2c{index}"), "null", true),
    };
    format!(
        r#"{{"address":"{kind}.a[{index}]","mode":"managed","type":"{kind}","name":"a","index":{index},"change":{{
        "actions":["delete","create"],"before":{{"id":"{kind}-0a1b2c{index}","range":"{old}","tags":{{"n":[1,"\"x\""]}}}},
        "after":{{"range":{new},"tags":{{"n":[1,"\"x\""]}}}},"after_unknown":{{"id":true,"range":{is_unknown}}},
        "before_sensitive":{{}},"after_sensitive":{{}},"replace_paths":[["range"]]}}}}"#
    )
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_made_up_plan_is_read() {
        let changes = super::open().map(|session| session.analysis().bundle().plans[0].changes().count());
        assert_eq!(changes, Some(2 * super::STACKS));
    }
}
