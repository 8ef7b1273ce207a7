//! Names a long address once in a passage, and after that by its short form.

use rustc_hash::FxHashMap;
use whyplan_model::{Address, Part, Prose};

/// What a passage has named so far. A short form is an address without its modules.
#[derive(Default)]
pub struct Named {
    /// For each block, the module instance in which it was named; none once it has been named in two.
    modules: FxHashMap<String, Option<String>>,
}

impl Named {
    pub fn note(&mut self, address: &Address) {
        let module = self.modules.entry(address.local_block().to_owned());
        let module = module.or_insert_with(|| Some(address.module_text().to_owned()));
        module.take_if(|module| module != address.module_text());
    }

    pub fn shorten(&mut self, prose: &Prose) -> Prose {
        Prose(prose.0.iter().map(|part| self.shorten_part(part)).collect())
    }

    fn shorten_part(&mut self, part: &Part) -> Part {
        let Part::Code(text) = part else { return part.clone() };
        let Some((address, rest)) = Address::parse_prefix(text).filter(|(address, _)| is_resource(address)) else {
            return part.clone();
        };
        let is_known =
            self.modules.get(address.local_block()).and_then(Option::as_deref) == Some(address.module_text());
        self.note(&address);
        if is_known { Part::Code(format!("{}{rest}", address.relative())) } else { part.clone() }
    }
}

fn is_resource(address: &Address) -> bool {
    !["var", "local", "output", "provider"].contains(&address.type_name())
}

/// A sentence to stand under its subject's address, in which the subject is "it".
pub fn under_heading(subject: &Address, sentence: &Prose) -> Prose {
    let (mut named, mut told) = (Named::default(), Prose::default());
    named.note(subject);
    let mut parts = sentence.0.iter().peekable();
    while let Some(part) = parts.next() {
        let has_verb = matches!(parts.peek(), Some(Part::Words(words)) if [" is ", " was ", " has "].iter().any(|verb| words.starts_with(verb)));
        let pronoun = match told.0.last() {
            _ if !has_verb || !matches!(part, Part::Code(text) if text == subject.as_str()) => None,
            None => Some("It"),
            Some(Part::Words(words)) if words.ends_with(". ") => Some("It"),
            Some(Part::Words(words)) if [" so ", " why ", " and "].iter().any(|it| words.ends_with(it)) => Some("it"),
            _ => None,
        };
        told.push(pronoun.map_or_else(|| Prose(vec![named.shorten_part(part)]), Prose::from));
    }
    told
}

#[cfg(test)]
mod tests {
    use whyplan_model::{code, prose};

    use super::*;

    #[test]
    fn a_short_form_is_used_only_while_it_can_mean_one_thing() {
        let names = ["module.a.x.y[0]", "module.a.x.y[1].id", "module.b.x.y[0]", "module.a.x.y[0]"];
        let inputs = ["module.a.var.n", "module.a.var.n"];
        let told = Named::default().shorten(&Prose::list(names.into_iter().chain(inputs).map(code), 9));
        let expected =
            "module.a.x.y[0], x.y[1].id, module.b.x.y[0], module.a.x.y[0], module.a.var.n and module.a.var.n";
        assert_eq!(told.to_string(), expected);
    }

    #[test]
    fn under_its_address_an_instance_is_it() {
        let own = || code("module.a.x.y");
        let sentence = prose![own(), " is tainted, so ", own(), " is replaced. See ", own(), "."];
        let told = under_heading(&Address::parse("module.a.x.y").unwrap(), &sentence);
        assert_eq!(told.to_string(), "It is tainted, so it is replaced. See x.y.");
    }
}
