//! Stores a configuration.

use whyplan_model::{
    Access, Argument, Base, Body, Config, Dynamic, Expr, ExprKind, Fidelity, ForExpr, Ignored, Import, Lifecycle,
    Module, ModuleCall, Move, NestedBlock, Operator, Output, Provider, Reference, Removal, Repeat, Resource, Target,
    Variable,
};

use super::codec::{Reader, Stored, enums, put, structs};
use super::writer::Writer;

structs! {
    Config { modules, folders, files, provider_versions }
    Base { config, variables }
    Provider { body, span }
    Move { from, to, span }
    Import { to, id, repeat, span }
    Removal { from, destroys, span }
    Expr { kind, span }
    Module { fidelity, resources, calls, variables, locals, outputs, providers, moves, imports, removals }
    Resource { fidelity, body, repeat, depends_on, lifecycle, provider, other_references, span }
    Body { arguments, blocks }
    NestedBlock { name as verbatim, body, dynamic, span }
    Dynamic { for_each, iterator }
    Argument { expr, span }
    Lifecycle { create_before_destroy, prevent_destroy, ignore_changes, replace_triggered_by, has_conditions }
    ModuleCall { source, source_span, version, providers, inputs, repeat, depends_on, span }
    Variable { default, setting, sensitive, constraint, refuses_null, span }
    Output { value, sensitive, depends_on }
    ForExpr { key_name, value_name, collection, key, value, grouped, condition }
    Reference { target, path }
}

enums! {
    Fidelity { Excerpt, References, Source }
    Repeat { Count(argument), ForEach(argument), Enabled(argument) }
    Ignored { Nothing, Paths(paths), All }
    ExprKind {
        Literal(value), Named(target), Bound(name), Access(base, accesses), Tuple(items), Object(members),
        Template(parts), Call { name as verbatim, arguments, spread }, Conditional(parts),
        Operation(operator, operands), For(each), Mentions(references), Elided,
    }
    Access { Attribute(name as key), Index(key), Splat(each) }
    Operator {
        Not, Negate, And, Or, Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual, Add, Subtract, Multiply,
        Divide, Modulo,
    }
    Target {
        Resource(name as verbatim), Variable(name as verbatim), Local(name as verbatim), Module(name as verbatim),
        EachKey, EachValue, CountIndex, Environment(name as verbatim),
    }
}

impl Stored for whyplan_model::DocumentId {
    fn put(&self, out: &mut Writer) {
        out.number(self.0 as usize);
    }

    fn get(from: &mut Reader) -> Option<Self> {
        Some(Self(from.number()?.try_into().ok()?))
    }
}
