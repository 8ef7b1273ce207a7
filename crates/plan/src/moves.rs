//! `moved`, `import` and `removed` blocks: which address each object of the state has in the supposed sources.

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_lang::{Env, Evaluator, Graph, ScopeId, Val, reference};
use whyplan_model::{Access, Action, Address, Expr, InstanceId, Key, Mode, ModuleStep, Plan, Str, Target};

/// `module.a[0]` or `aws_instance.web`.
type Level = (Str, Option<Key>);

/// Moves that are followed for one object. Terraform refuses a circle of them.
const LONGEST_CHAIN: usize = 64;

#[derive(Default)]
pub struct Statements {
    /// By the call that declares them, and the name with which their `from` starts.
    moves: FxHashMap<(String, Str), Vec<[Vec<Level>; 2]>>,
    /// The blocks and calls whose objects are left alive.
    forgotten: Vec<String>,
}

impl Statements {
    pub fn new(graph: &Graph) -> Statements {
        let mut all = Statements::default();
        for (call, module) in graph.calls.iter().filter_map(|call| Some((&call.path, call.module?))) {
            for statement in &module.moves {
                let [from, to] = [&statement.from, &statement.to].map(|it| levels(&it.expr, &mut literal_key));
                if let Some((from, to)) = from.zip(to) {
                    all.moves.entry((call.clone(), from[0].0.clone())).or_default().push([from, to]);
                }
            }
            let kept = module.removals.iter().filter(|it| !it.destroys);
            for from in kept.filter_map(|it| levels(&it.from.expr, &mut literal_key)) {
                all.forgotten
                    .push(from.iter().fold(call.clone(), |path, (name, _)| whyplan_model::qualified(&path, name)));
            }
        }
        all
    }

    pub fn forgets(&self, address: &Address) -> bool {
        let block = address.block();
        self.forgotten.iter().any(|it| whyplan_model::is_within(&block, it))
    }

    /// The objects that end up at another address than the baseline has them at.
    pub fn relocated(&self, plan: &Plan) -> FxHashMap<InstanceId, Address> {
        let objects = || {
            plan.all().filter(|(_, it)| {
                it.address.mode() == Mode::Managed && it.action != Action::Create && it.deposed.is_none()
            })
        };
        let stored =
            |it: &'_ whyplan_model::Instance| it.previous_address.clone().unwrap_or_else(|| it.address.clone());
        let candidates = objects().filter(|(_, it)| !self.moves.is_empty() || it.previous_address.is_some());
        let moved: Vec<_> = candidates.map(|(id, it)| (id, self.follow(stored(it)))).collect();
        // Terraform does not move an object onto one that stays.
        let staying: FxHashSet<_> =
            moved.iter().filter(|(id, to)| stored(&plan[*id]) == *to).map(|(_, to)| to.clone()).collect();
        let settled =
            moved.into_iter().map(|(id, to)| (id, if staying.contains(&to) { stored(&plan[id]) } else { to }));
        settled.filter(|(id, to)| plan[*id].address != *to).collect()
    }

    fn follow(&self, mut address: Address) -> Address {
        for _ in 0..LONGEST_CHAIN {
            match self.moved_once(&address).filter(|next| *next != address) {
                Some(next) => address = next,
                None => break,
            }
        }
        address
    }

    fn moved_once(&self, address: &Address) -> Option<Address> {
        let modules = address.module().iter().map(|step| (format!("module.{}", step.name).into(), step.key.clone()));
        let all: Vec<Level> = modules.chain([(address.local_block().into(), address.key().cloned())]).collect();
        let mut call = String::new();
        for (depth, (name, _)) in all.iter().enumerate() {
            for [from, to] in self.moves.get(&(call.clone(), name.clone())).into_iter().flatten() {
                let (Some(matched), Some(rest)) = (all.get(depth..depth + from.len()), all.get(depth + from.len()..))
                else {
                    continue;
                };
                let (last, mut to) = (from.len() - 1, to.clone());
                // With no key on either side, a statement moves all instances, and each keeps its key.
                let is_of_all = from[last].1.is_none() && to.last()?.1.is_none();
                if matched[..last] == from[..last]
                    && matched[last].0 == from[last].0
                    && (is_of_all || matched[last].1 == from[last].1)
                {
                    if is_of_all {
                        to.last_mut()?.1.clone_from(&matched[last].1);
                    }
                    return address_of(&[&all[..depth], &to, rest].concat());
                }
            }
            call = whyplan_model::qualified(&call, name);
        }
        None
    }
}

/// The addresses that the root module's `import` blocks name.
pub fn imported<'c>(graph: &Graph<'c>, evaluator: &mut Evaluator<'c>) -> FxHashMap<Address, Str> {
    let mut all = FxHashMap::default();
    for import in graph.calls[0].module.iter().flat_map(|root| &root.imports) {
        for key in evaluator.expansion(ScopeId::ROOT, import.repeat.as_ref()).ok().flatten().unwrap_or_default() {
            let env = Env::within(ScopeId::ROOT, import.repeat.as_ref(), key);
            let id = import.id.as_ref().and_then(|id| evaluator.evaluate(&id.expr, &env).ok()?.to_text());
            let to = levels(&import.to.expr, &mut |key| key_of(&evaluator.evaluate(key, &env).ok()?));
            all.extend(to.as_deref().and_then(address_of).map(|address| (address, id.unwrap_or_default())));
        }
    }
    all
}

pub fn key_of(value: &Val) -> Option<Key> {
    value.as_number().map_or_else(|| value.to_text().map(Key::Name), |number| number.as_index().map(Key::Index))
}

fn literal_key(key: &Expr) -> Option<Key> {
    key_of(&Val::of_plain(key.as_literal()?))
}

/// Never empty.
fn levels(expr: &Expr, key: &mut dyn FnMut(&Expr) -> Option<Key>) -> Option<Vec<Level>> {
    let (target, mut rest) = reference(expr)?;
    let mut all = vec![match target {
        Target::Module(name) => (format!("module.{name}").into(), None),
        Target::Resource(block) => (block.clone(), None),
        _ => return None,
    }];
    loop {
        rest = match rest {
            [] => return Some(all),
            [Access::Index(index), rest @ ..] => {
                all.last_mut()?.1 = Some(key(index)?);
                rest
            }
            [Access::Attribute(kind), Access::Attribute(name), rest @ ..] => {
                all.push((format!("{kind}.{name}").into(), None));
                rest
            }
            _ => return None,
        };
    }
}

fn address_of(levels: &[Level]) -> Option<Address> {
    let ((block, key), calls) = levels.split_last()?;
    let step = |(name, key): &Level| Some(ModuleStep { name: name.strip_prefix("module.")?.into(), key: key.clone() });
    let (type_name, name) = block.split_once('.')?;
    Some(Address::new(calls.iter().map(step).collect::<Option<_>>()?, Mode::Managed, type_name, name, key.clone()))
}
