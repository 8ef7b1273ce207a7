//! The language, through its public interface.

mod answers;
mod budget;
mod origins;

use std::collections::BTreeMap;

use whyplan_hcl::{Literals, Syntax};
use whyplan_lang::{Env, Evaluator, Fault, NoWorld, Patches, Program, ScopeId, Val};
use whyplan_model::{Config, DocumentKind, Documents, Fidelity, Module};

/// A root module, and the files beside it.
struct Sources {
    config: Config,
    documents: Documents,
}

impl Sources {
    fn new(text: &str) -> Sources {
        let (mut documents, mut module) =
            (Documents::default(), Module { fidelity: Fidelity::Source, ..Module::default() });
        let id = documents.add("main.tf".into(), DocumentKind::Source, text.into());
        let body = whyplan_hcl::parse(id, 0, text, Syntax::Native, &mut Literals::default()).unwrap();
        whyplan_hcl::add_blocks(body.blocks, &mut module);
        let (modules, folders) = ([(String::new(), module.into())].into(), [(String::new(), ".".into())].into());
        Sources { config: Config { modules, folders, ..Config::default() }, documents }
    }

    fn having_searched(mut self, patterns: &[&str]) -> Sources {
        for pattern in patterns {
            let found = whyplan_lang::matching_glob(pattern, self.config.files.keys().cloned()).unwrap();
            self.config.searches.insert((*pattern).into(), found.into_iter().collect());
        }
        self
    }

    fn with_file(mut self, path: &str, text: &str) -> Sources {
        self.config.files.insert(path.into(), self.documents.add(path.into(), DocumentKind::Source, text.into()));
        self
    }

    fn evaluate(&self, expression: &str) -> Result<Val, Fault> {
        let expr = whyplan_hcl::parse_expression(expression).unwrap_or_else(|error| panic!("{expression}: {error}"));
        let (program, patches) =
            (Program::new(&self.config, &self.documents, &BTreeMap::new(), true), Patches::default());
        Evaluator::new(&program, &NoWorld, &patches, 0).evaluate(&expr, &Env::of(ScopeId::ROOT))
    }
}
