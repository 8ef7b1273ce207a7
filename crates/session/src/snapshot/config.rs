//! Stores a configuration.

use whyplan_model::{
    Access, Argument, Body, Config, Dynamic, Expr, Fidelity, ForExpr, Ignored, Lifecycle, Module, ModuleCall,
    NestedBlock, Operator, Output, Reference, Repeat, Resource, Target, Variable,
};

use super::codec::{Reader, Stored, enums, put, structs};
use super::writer::Writer;

structs! {
    Config { modules }
    Module { fidelity, resources, calls, variables, locals, outputs }
    Resource { fidelity, body, repeat, depends_on, lifecycle, other_references, span }
    Body { arguments, blocks }
    NestedBlock { name as verbatim, body, dynamic }
    Dynamic { for_each, iterator }
    Argument { expr, span }
    Lifecycle { create_before_destroy, prevent_destroy, ignore_changes, replace_triggered_by, has_conditions }
    ModuleCall { source, inputs, repeat, depends_on, span }
    Variable { default, sensitive, has_optional_attributes, span }
    Output { value, sensitive, depends_on }
    ForExpr { key_name, value_name, collection, key, value, grouped, condition }
    Reference { target, path }
}

enums! {
    Fidelity { Excerpt, References, Source }
    Repeat { Count(argument), ForEach(argument) }
    Ignored { Nothing, Paths(paths), All }
    Expr {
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
        EachKey, EachValue, CountIndex, Environment,
    }
}
