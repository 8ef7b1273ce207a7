//! Browsers compile a wasm function at its first call, and compile it well once it has run for a while.
//! Explaining plans while the page is still empty moves that work to before the drop.

use whyplan_protocol::{Focus, Question, Request, ResourceId, SceneSpec, TableQuery, View};
use whyplan_session::{File, Session};

/// Enough for the code that large plans spend their time in to count as hot.
const STACKS: usize = 100;
const BYSTANDERS: usize = 4;

const CONFIGURATION: &str = r#"{"root_module":{"module_calls":{"stack":{"source":"./stack",
    "count_expression":{"constant_value":100},"module":{"resources":[
    {"address":"net.a","mode":"managed","type":"net","name":"a","count_expression":{"constant_value":1},
     "expressions":{"range":{"constant_value":"b"}}},
    {"address":"host.a","mode":"managed","type":"host","name":"a","count_expression":{"constant_value":1},
     "expressions":{"range":{"references":["net.a","count.index"]}}}]}}}}}"#;

const SETTINGS: &str = r#""policy":"{\"Statement\":[{\"Action\":\"store:read\",\"Effect\":\"Allow\",\"Resource\":\"*\"}]}",
    "rules":[{"note":"opens the port of the service","port":443,"sources":["10.0.0.0/8"]},{"note":null,"port":80}],
    "tags":{"budget":"the budget of this service","contact":"the platform group","stage":"production"}"#;

/// Public modules run to hundreds of kilobytes of this.
const SOURCE: &str = r#"
variable "rules_NUMBER" {
  description = "The rules of the service, each with the port that it opens and the ranges that may reach it"
  type        = map(object({ port = number, ranges = optional(list(string), ["10.0.0.0/8"]) }))
  default     = {}
}

# One for each rule, unless the module is switched off.
resource "net" "rule_NUMBER" {
  for_each = { for name, rule in var.rules_NUMBER : name => rule if rule.port > 0 && !var.is_off }
  name     = "${var.prefix}-${each.key}"
  range    = length(each.value.ranges) == 0 ? null : try(each.value.ranges[0], lookup(var.defaults, "range", null))
  tags     = merge(var.tags, { "Name" = format("%s-%d", each.key, each.value.port) })
}
"#;
const SOURCE_COPIES: usize = 300;

/// Goes a step at a time, so that a real plan never waits for more than one.
#[derive(Default)]
pub struct WarmUp {
    /// The next last.
    drops: Vec<Vec<File>>,
    session: Option<Session>,
    questions: Vec<Question>,
}

impl WarmUp {
    /// With no sample a plan is waiting already, and is the best warm-up for itself.
    pub fn new(sample: Vec<File>) -> WarmUp {
        let drops = if sample.is_empty() { Vec::new() } else { vec![vec![large_plan()], vec![sources()], sample] };
        WarmUp { drops, ..WarmUp::default() }
    }

    pub fn is_done(&self) -> bool {
        self.drops.is_empty() && self.questions.is_empty()
    }

    pub fn step(&mut self) {
        if let Some(question) = self.questions.pop() {
            _ = self.session.as_mut().map(|session| session.answer(Request { plan: 0, question }));
        } else if let Some(files) = self.drops.pop() {
            (self.session, self.questions) = (Session::open(files, &mut |_| {}).ok(), first_steps().into());
        }
        self.session.take_if(|_| self.questions.is_empty());
    }
}

fn first_steps() -> [Question; 6] {
    [
        Question::Overview,
        Question::Highlight(SceneSpec::default(), Focus::Cause(0)),
        Question::Inspector(ResourceId(0)),
        Question::Scene(SceneSpec { view: View::AllResources, ..SceneSpec::default() }),
        Question::ApplyOrder,
        Question::Table(TableQuery::default()),
    ]
}

fn sources() -> File {
    let copies = (0..SOURCE_COPIES).map(|number| SOURCE.replace("NUMBER", &number.to_string()));
    File::new("main.tf", copies.collect::<String>())
}

fn large_plan() -> File {
    let (mut changes, mut modules) = (Vec::new(), Vec::new());
    for stack in 0..STACKS {
        let mut resources = Vec::new();
        for (kind, index) in [("net", 0), ("host", 0)].into_iter().chain((0..BYSTANDERS).map(|index| ("disk", index))) {
            let name = format!(
                r#""address":"module.stack[{stack}].{kind}.a[{index}]","mode":"managed","type":"{kind}","name":"a","index":{index}"#
            );
            let range = if kind == "host" { format!("net-0a1b2c{stack}-0") } else { "a".into() };
            let before = format!(r#"{{"id":"{kind}-0a1b2c{stack}-{index}","range":"{range}",{SETTINGS}}}"#);
            changes.push(format!(r#"{{{name},"change":{{"before":{before},{}}}}}"#, change(kind, &before)));
            resources.push(format!(r#"{{{name},"values":{before},"sensitive_values":{{"tags":{{}}}}}}"#));
        }
        modules.push(format!(r#"{{"resources":[{}],"address":"module.stack[{stack}]"}}"#, resources.join(",")));
    }
    let (changes, values) =
        (changes.join(","), format!(r#"{{"root_module":{{"child_modules":[{}]}}}}"#, modules.join(",")));
    let plan = format!(
        r#"{{"format_version":"1.2","planned_values":{values},"resource_changes":[{changes}],
        "prior_state":{{"values":{values}}},"configuration":{CONFIGURATION}}}"#
    );
    File::new("", plan)
}

fn change(kind: &str, before: &str) -> String {
    if kind == "disk" {
        return format!(r#""actions":["no-op"],"after":{before},"after_unknown":{{}}"#);
    }
    let (range, is_unknown) = if kind == "net" { (r#""b""#, false) } else { ("null", true) };
    format!(
        r#""actions":["delete","create"],"after":{{"range":{range},{SETTINGS}}},"after_unknown":{{"id":true,"range":{is_unknown}}},
        "before_sensitive":{{"tags":{{}}}},"after_sensitive":{{"tags":{{}}}},"replace_paths":[["range"]]"#
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_made_up_sources_are_read() {
        let session = Session::open(vec![sources()], &mut |_| {}).unwrap();
        assert_eq!(session.analysis().bundle().plans[0].instances.len(), SOURCE_COPIES);
    }

    #[test]
    fn the_made_up_plan_is_read() {
        let session = Session::open(vec![large_plan()], &mut |_| {}).unwrap();
        let plan = &session.analysis().bundle().plans[0];
        assert_eq!((plan.changes().count(), plan.instances.len()), (2 * STACKS, (2 + BYSTANDERS) * STACKS));
    }
}
