//! What a data source will answer when it is read during apply.

use whyplan_index::changed_leaves;
use whyplan_lang::{Agreement, agreement};
use whyplan_model::{Action, InstanceId, Mode, Path, Value};
use whyplan_plan::site;
use whyplan_providers::facts::Lookup;
use whyplan_providers::policy::DOCUMENT_TYPE;
use whyplan_providers::results::{asks_for_newest, is_fickle, is_file, is_of_content, is_search};
use whyplan_providers::{is_label, is_unique_id, known};

use super::apply::{Apply, Upset, unknown_paths};
use super::computed::{fill_implied, keeps_its_names};
use super::fit::{Keeping, fit};
use super::holes::has_holes;
use super::stages::{Filling, put};
use super::{Outcome, Stage};
use crate::HopKind;

impl<'p> Apply<'p> {
    /// Returns whether the answer will be the one of the last run.
    pub fn fill_answer(
        &mut self,
        id: InstanceId,
        computed: &[Path],
        is_asked_in_full: bool,
        filling: &mut Filling,
    ) -> bool {
        let instance = &self.plan[id];
        let (type_name, nothing) = (instance.address.type_name(), Value::Null);
        let last = instance.last_read.as_ref().map_or(&nothing, |last| last.get());
        let is_asked_alike = is_asked_in_full && !last.is_null() && asks_as(&filling.sure, last);
        if type_name == DOCUMENT_TYPE {
            self.work_out_document(id, computed, filling);
        }
        if is_file(type_name) && is_asked_alike {
            return self.fill_file(last, computed, filling);
        }
        let upset = if is_asked_alike { self.upset(id) } else { Upset::Objects };
        for path in computed {
            let name = path.top().unwrap_or_default();
            let stays = match upset {
                Upset::Nothing => true,
                Upset::Labels => !is_label(name),
                Upset::Settings => is_unique_id(name) || matches!(name, "name" | "location"),
                Upset::Objects => false,
            };
            if !fill_implied(type_name, path, last, filling) && stays && !is_fickle(type_name, name) {
                filling.settle(path, last.at(path));
            }
        }
        upset == Upset::Nothing
    }

    fn work_out_document(&mut self, id: InstanceId, computed: &[Path], filling: &mut Filling) {
        self.sketcher.names_holes = self.shows_any;
        for stage in Stage::ALL.into_iter().skip(usize::from(!self.shows_any)) {
            if let Some(arguments) = self.all_arguments(id, computed, stage) {
                self.sketcher.documents.add(stage, id, &arguments);
            }
        }
        for (stage, values) in [(Stage::Sure, &mut filling.sure), (Stage::Trial, &mut filling.trial)] {
            for path in computed {
                let text = self.sketcher.documents.text(stage, id, path).filter(|text| !has_holes(text));
                text.into_iter().for_each(|text| put(values, path, text.clone()));
            }
        }
    }

    /// None if the sources do not give what was planned.
    fn all_arguments(&mut self, id: InstanceId, computed: &[Path], stage: Stage) -> Option<Value> {
        let instance = &self.plan[id];
        if self.source(id).is_some() {
            let evaluator = &mut self.evaluators[stage as usize];
            let (resource, env) = site(evaluator, &instance.address)?;
            let arguments = evaluator.arguments(&resource.body, &env);
            let is_as_planned = agreement(&arguments, instance.after.get()) != Agreement::Differs;
            return is_as_planned.then(|| self.sketcher.sketch(&arguments, stage));
        }
        let (mut arguments, arrivals) = (instance.after.get().clone(), self.arrivals(id));
        for path in unknown_paths(&arguments) {
            let is_result = path.len() == 1 && computed.contains(&path) && path.top() != Some("statement");
            let sketch = if is_result { Value::Null } else { self.argument(id, &path, stage, &arrivals)? };
            put(&mut arguments, &path, sketch);
        }
        Some(arguments)
    }

    /// A file holds what the configuration writes to it. Of any other, nothing can be said.
    fn fill_file(&mut self, last: &Value, computed: &[Path], filling: &mut Filling) -> bool {
        let plan = self.plan;
        let writers = self.lookups.writers.get_or_insert_with(|| {
            let files =
                plan.all().filter(|(_, it)| it.address.mode() == Mode::Managed && is_file(it.address.type_name()));
            files.filter_map(|(id, file)| Some((name_of(file.after.get())?, id))).collect()
        });
        let Some(&writer) = name_of(last).and_then(|name| writers.get(name)) else { return false };
        let [sure, trial] = [Stage::Sure, Stage::Trial].map(|stage| match self.values(stage, writer).get() {
            values if values.attribute("content").is_null() => Outcome::Unsure,
            values => fit(values.attribute("content"), last.attribute("content"), Keeping::Verbatim),
        });
        for path in computed.iter().filter(|path| path.top().is_some_and(is_of_content)) {
            match (sure, trial) {
                (Outcome::Same, _) => filling.settle(path, last.at(path)),
                (_, Outcome::Differs) => filling.renew(path, last.at(path)),
                _ => {}
            }
        }
        sure == Outcome::Same
    }

    fn upset(&mut self, id: InstanceId) -> Upset {
        let (plan, type_name) = (self.plan, self.plan[id].address.type_name());
        let asks = |test: fn(&str) -> bool| match plan[id].after.get().exposed() {
            Value::Map(all) => all.iter().any(|(name, it)| test(name) && !it.is_blank() && !it.is_unknown()),
            _ => false,
        };
        // Whoever makes a data source wait for a new object expects that to matter. On a module, it is just swept up.
        let awaits_an_object = self.explanation.incoming(id).any(|edge| {
            let is_swept_up = edge.route.iter().any(|hop| hop.kind == HopKind::ModuleDependsOn);
            !matches!(plan[edge.from].action, Action::Update | Action::Read) && !is_swept_up
        });
        match known!(type_name, Lookup).map(|(_, lookup)| lookup).next() {
            Some(Lookup::Constant) => return Upset::Nothing,
            Some(Lookup::Volatile) => return Upset::Objects,
            _ if awaits_an_object || asks(asks_for_newest) => return Upset::Objects,
            _ => {}
        }
        let upset = self.lookups.upsets.get(type_name).copied().unwrap_or_else(|| self.upset_of_type(type_name));
        self.lookups.upsets.insert(type_name, upset);
        if upset > Upset::Nothing && asks(is_search) { Upset::Objects } else { upset }
    }

    /// Of the whole plan, since a read's edges leave out the changes that merely follow from others.
    fn upset_of_type(&self, looked_up: &str) -> Upset {
        let extends = |long: &str, short: &str| {
            long.strip_prefix(short).is_some_and(|rest| matches!(rest, "" | "s") || rest.starts_with('_'))
        };
        let of_type = |(&changed, instances): (&&str, &Vec<InstanceId>)| {
            let finds = |(_, lookup): (_, &Lookup)| matches!(lookup, Lookup::Finds(types) if types.contains(&changed));
            let most = match () {
                _ if extends(looked_up, changed) || known!(looked_up, Lookup).any(finds) => Upset::Objects,
                // An attachment or a rule shows in the object that it belongs to.
                _ if extends(changed, looked_up) => Upset::Settings,
                _ => return None,
            };
            instances.iter().map(|&id| self.upset_by(id).min(most)).max()
        };
        self.by_type().iter().filter_map(of_type).max().unwrap_or(Upset::Nothing)
    }

    fn upset_by(&self, id: InstanceId) -> Upset {
        let instance = &self.plan[id];
        if instance.action != Action::Update {
            return if instance.is_changing() { Upset::Objects } else { Upset::Nothing };
        }
        let (before, after) = (instance.before.get(), instance.after.get());
        let mints = known!(instance.address.type_name(), MintsVersion).next().is_some();
        match changed_leaves(before, after).iter().all(|it| it.is_noise() || it.path.top().is_some_and(is_label)) {
            true => Upset::Labels,
            false if mints || !keeps_its_names(before, after) => Upset::Objects,
            false => Upset::Settings,
        }
    }
}

fn name_of(file: &Value) -> Option<&str> {
    file.attribute("filename").exposed().as_str()
}

/// Whether all that is known of a planned read is as it was in the last one.
fn asks_as(planned: &Value, last: &Value) -> bool {
    match (planned.exposed(), last.exposed()) {
        (Value::Unknown, _) => true,
        (Value::Map(mine), Value::Map(theirs)) => mine.join(theirs).all(|(_, mine, theirs)| asks_as(mine, theirs)),
        (Value::List(mine), Value::List(theirs)) if mine.len() == theirs.len() => {
            mine.iter().zip(theirs).all(|(mine, theirs)| asks_as(mine, theirs))
        }
        (mine, theirs) => mine.same_as(theirs) || mine.is_blank() && theirs.is_blank(),
    }
}
