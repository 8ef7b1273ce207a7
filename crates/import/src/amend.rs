//! A plan's configuration with some of its files edited. Only those are parsed again.

use std::rc::Rc;

use whyplan_lang::{decoded_file, writes};
use whyplan_model::{
    Bundle, Config, DocumentId, DocumentKind, Module, Plan, Proposal, Prose, Span, code, decoded_local, prose,
};

use crate::sources::locate::is_configuration;
use crate::sources::values::{is_value_file, is_written_out, not_written_out};
use crate::sources::{conceal_inputs, names, shelf};
use crate::{File, Intake, hcl};

/// Why an edit cannot be planned.
#[derive(Debug)]
pub struct Rejection {
    /// Counted from 1, for a syntax error.
    pub line: Option<usize>,
    pub reason: Prose,
}

/// Whether an edit of a file can be planned without reading anything again.
pub fn can_amend(bundle: &Bundle, plan: &Plan, id: DocumentId) -> bool {
    let Some((config, name)) = plan.config.as_deref().zip(bundle.documents.get(id).map(|it| &it.name)) else {
        return false;
    };
    let holds = |module: &&Rc<Module>| module.documents().any(|own| own == id);
    let holder = config.modules.values().find(holds).filter(|_| is_configuration(name) && !name.ends_with(".json"));
    holder.is_some_and(|it| !it.has_overrides) && !config.whereabouts.generated.contains(&id)
        || is_value_file(name) && config.whereabouts.documents.contains(&id)
        || config.files.values().any(|&own| own == id)
            && !bundle.documents.get(id).is_some_and(|it| it.secret_ranges.contains(&(0..it.text.len())))
}

/// Each new text becomes a further document of the same name, so that the baseline's own places stay.
pub fn amend(bundle: &Bundle, plan: &Plan, texts: &[(DocumentId, String)]) -> Result<(Bundle, Proposal), Rejection> {
    let (mut intake, mut config) = (Intake::default(), plan.config.as_deref().cloned().unwrap_or_default());
    intake.documents = bundle.documents.clone();
    for (id, text) in texts {
        let name = bundle.documents.get(*id).map(|it| it.name.clone()).unwrap_or_default();
        if !can_amend(bundle, plan, *id) {
            return Err(Rejection { line: None, reason: prose!["An edit of ", code(name), " cannot be tried here."] });
        } else if config.files.values().any(|own| own == id) {
            replace_data_file(*id, text, &mut config, &mut intake);
            continue;
        }
        let syntax = if name.ends_with(".json") { hcl::Syntax::JsonValues } else { hcl::Syntax::Native };
        let shelf::Parsed { document, body } = shelf::parse(&File::new(&name, text.clone()), syntax, &mut intake);
        let body =
            body.map_err(|it| Rejection { line: Some(it.line), reason: prose!["Syntax error: ", it.message, "."] })?;
        if is_configuration(&name) {
            let holders = config.modules.values_mut().filter(|module| module.documents().any(|own| own == *id));
            holders.for_each(|module| replace_blocks(*id, body.blocks.clone(), Rc::make_mut(module)));
        } else if let Some(root) = config.modules.get_mut("").map(Rc::make_mut) {
            if let Some((name, setting)) = body.attributes.iter().find(|(_, it)| !is_written_out(&it.expr)) {
                let line = setting.span.zip(intake.documents.get(document)).map(|(span, it)| it.line_of(span.start));
                return Err(Rejection { line, reason: not_written_out(name) });
            }
            let has_others = config
                .whereabouts
                .documents
                .iter()
                .filter_map(|&it| bundle.documents.get(it))
                .any(|it| is_value_file(&it.name) && it.name != name);
            let old = bundle.documents.get(*id).map(|it| it.text.clone()).unwrap_or_default();
            let old = shelf::parse(&File::new(&name, old), syntax, &mut Intake::default()).body.unwrap_or_default();
            if replace_settings(*id, (old, body), root, &mut intake) && has_others {
                let reason =
                    "Another variable file may set what was taken out here. Use whyplan predict for this edit.";
                return Err(Rejection { line: None, reason: reason.into() });
            }
            config.whereabouts.documents.push(document);
        }
    }
    conceal_inputs(&mut config, &mut intake);
    let roots = [plan.config.as_deref(), Some(&config)].map(|config| config.and_then(|it| it.modules.get("")));
    let mut variables = plan.variables.clone();
    // A value that the sources gave follows them. One that came from outside stays.
    variables.retain(|name, value| {
        let [Some(old), Some(new)] = roots.map(|root| root.and_then(|it| it.variables.get(name))) else { return false };
        let is_written = old.setting.iter().chain(&old.default).any(|it| writes(old, &it.expr, value.exposed()));
        (&old.setting, &old.default) == (&new.setting, &new.default) || !is_written && old.setting == new.setting
    });
    Ok((intake.into_bundle_beside(bundle), Proposal { config: config.into(), variables, replace: Vec::new() }))
}

fn replace_blocks(old: DocumentId, blocks: Vec<hcl::Block>, module: &mut Module) {
    let stays = |span: Option<Span>| span.is_none_or(|span| span.document != old);
    let settings: Vec<_> =
        module.variables.iter().map(|(name, it)| (name.clone(), it.setting.clone(), it.is_setting_checked)).collect();
    module.resources.retain(|_, it| stays(it.span));
    module.calls.retain(|_, it| stays(it.span));
    module.variables.retain(|_, it| stays(it.span));
    module.locals.retain(|_, it| stays(it.span));
    module.outputs.retain(|_, it| stays(it.value.span));
    module.providers.retain(|_, it| stays(it.span));
    module.moves.retain(|it| stays(Some(it.span)));
    module.imports.retain(|it| stays(Some(it.span)));
    module.removals.retain(|it| stays(Some(it.span)));
    hcl::add_blocks(blocks, module);
    for (name, setting, is_checked) in settings {
        if let Some(variable) = module.variables.get_mut(&name) {
            (variable.setting, variable.is_setting_checked) = (setting, is_checked);
        }
    }
}

/// Returns whether a setting that held was taken out.
fn replace_settings(
    file: DocumentId,
    (mut old, mut new): (hcl::Body, hcl::Body),
    root: &mut Module,
    intake: &mut Intake,
) -> bool {
    [&mut old, &mut new].into_iter().for_each(hcl::Body::blocks_to_attributes);
    let mut has_lost = false;
    for (name, variable) in &mut root.variables {
        let held = variable.setting.as_ref().and_then(|it| it.span).map(|span| span.document);
        // What the file set without effect was overruled, by a flag or by a file that is read later.
        let is_overruled = old.take(name).is_some() && held != Some(file) || held > Some(file);
        match new.take(name).filter(|_| !is_overruled) {
            Some(mut setting) => {
                if variable.sensitive {
                    hcl::conceal(&mut setting, intake);
                }
                (variable.setting, variable.is_setting_checked) = (Some(setting), false);
            }
            None => has_lost |= variable.setting.take_if(|_| held == Some(file)).is_some(),
        }
    }
    has_lost
}

fn replace_data_file(old: DocumentId, text: &str, config: &mut Config, intake: &mut Intake) {
    let name = intake.documents.get(old).map(|it| names::normalise(&it.name)).unwrap_or_default();
    let new = intake.documents.add(name, DocumentKind::Source, text.into());
    for (path, id) in config.files.iter_mut().filter(|(_, id)| **id == old) {
        *id = new;
        let Some(root) = config.modules.get_mut("").map(Rc::make_mut) else { continue };
        for function in ["yamldecode", "jsondecode", "csvdecode"] {
            let local = decoded_local(path, function);
            if root.locals.remove(&local).is_some() {
                let content =
                    decoded_file(function, new, text).map(|it| crate::sources::data_files::concealed(it, intake));
                root.locals.extend(content.map(|content| (local, content)));
            }
        }
    }
}
