//! From a request to its response.

use whyplan_model::DocumentId;
use whyplan_protocol::{Excerpt, Question, Request, Response, SceneSpec, WhatIf};
use whyplan_report::{Drawing, Explained, is_whole_story};

use crate::Session;
use crate::trial::{editable, replaceable, without_cause};

/// Both views, each with the inspector open and closed.
const MOST_DRAWINGS: usize = 4;

impl Session {
    pub fn answer(&mut self, request: Request) -> Response {
        let stale = || Response::Failed("That is not in the files that are loaded now.".into());
        self.try_answer(request).unwrap_or_else(stale)
    }

    /// Has the scene of this prediction ready, drawn over that of a real plan where it can be.
    pub(crate) fn draw_over(&mut self, real: &mut Session, plan: usize, spec: &SceneSpec) -> Option<()> {
        let is_due = is_whole_story(spec) && self.drawings.iter().all(|(_, it)| it.scene.spec != *spec);
        let under = real.analysis.plan(plan).filter(|_| is_due)?;
        let drawing = self.analysis.plan(0)?.draw_over(under, drawn(&mut real.drawings, plan, under, spec.clone()))?;
        self.drawings.insert(0, (0, drawing));
        Some(())
    }

    fn try_answer(&mut self, Request { plan, question }: Request) -> Option<Response> {
        let it = self.analysis.plan(plan)?;
        Some(match question {
            Question::Overview => {
                let mut overview = it.overview();
                for cause in &mut overview.causes.items {
                    let edit = without_cause(&self.analysis, plan, cause.id).filter(|_| !self.analysis.is_snapshot);
                    cause.written = edit.and_then(|it| self.analysis.bundle().quotable(it.span)).map(String::from);
                }
                Response::Overview(Box::new(overview))
            }
            Question::Scene(spec) => Response::Scene(drawn(&mut self.drawings, plan, it, spec).scene.clone()),
            Question::Highlight(spec, focus) => {
                Response::Highlight(drawn(&mut self.drawings, plan, it, spec).highlight(it, &focus)?)
            }
            Question::Table(query) => Response::Table(it.table(&query)),
            Question::Search(text) => Response::Search(it.search(&text)),
            Question::Inspector(resource) => Response::Inspector(Box::new(it.inspect(it.instance(resource)?))),
            Question::WholeDiff(resource) => Response::WholeDiff(it.whole_diff(it.instance(resource)?)),
            Question::Reveal(resource, secret) => Response::Reveal(it.reveal(it.instance(resource)?, secret)?),
            Question::RevealSource(place) => Response::Reveal(self.analysis.reveal_source(&place)?),
            Question::RevealValue { module, expression } => Response::Reveal(it.reveal_value(&module, &expression)?),
            Question::Excerpt(place) => {
                let bundle = self.analysis.bundle();
                let (name, plan) = (&bundle.documents.get(DocumentId(place.document))?.name, &bundle.plans[plan]);
                let can_edit = !self.analysis.is_snapshot && editable(bundle, plan, name).is_some();
                Response::Excerpt(Excerpt { can_edit, ..self.analysis.excerpt(&place)? })
            }
            Question::Terms(place) => Response::Terms(it.terms(&place)?),
            Question::Pointed(place, from) => {
                Response::Pointed(it.pointed(&place, from.and_then(|id| it.instance(id)))?)
            }
            Question::Modules => Response::Modules(it.module_instances()),
            Question::Evaluation { module, expression } => {
                it.evaluate(&module, &expression).map_or_else(Response::Failed, Response::Evaluation)
            }
            Question::Neighbours(resource) => Response::Neighbours(it.neighbours(it.instance(resource)?)),
            Question::WhatIf(resource) => {
                let bundle = self.analysis.bundle();
                let can_try =
                    !self.analysis.is_snapshot && replaceable(bundle, &bundle.plans[plan], resource).is_some();
                Response::WhatIf(WhatIf { can_try, ..it.what_if(it.instance(resource)?) })
            }
            Question::Without(switches) => Response::Without(it.without(&switches)?),
            Question::ApplyOrder => Response::ApplyOrder(it.apply_order()),
            Question::Comparison(wanted) => {
                Response::Comparison(it.comparison().filter(|(earlier, _)| *earlier == wanted)?.1)
            }
            Question::Files => Response::Files(self.file_groups()),
            Question::Export(format, picture, values) => {
                self.share(plan, format, picture, values).map_or_else(Response::Failed, Response::Export)
            }
        })
    }
}

fn drawn<'a>(kept: &'a mut Vec<(usize, Drawing)>, plan: usize, it: Explained, spec: SceneSpec) -> &'a Drawing {
    let found = kept.iter().position(|(drawn_plan, drawing)| *drawn_plan == plan && drawing.scene.spec == spec);
    let latest = found.map_or_else(|| (plan, it.draw(spec)), |at| kept.remove(at));
    kept.truncate(MOST_DRAWINGS - 1);
    kept.insert(0, latest);
    &kept[0].1
}
