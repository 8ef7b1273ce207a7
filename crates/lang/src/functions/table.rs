//! Every function, with its parameters. `try`, `can` and `convert` take expressions, so the evaluator has them.

use md5::Md5;
use sha1::Sha1;
use sha2::{Sha256, Sha512};

use super::Kind::{self, Any, Bool, Bools, List, Number, Numbers, Open, Set, Text, Texts, TextsByKey};
use super::encoding::{base64, digest, hex};
use super::{
    Body, Function, Style, dates, encoding, files, format, json, lists, maps, networks, numbers, patterns, sets,
    strings, text, types, yaml_reader, yaml_writer,
};
use crate::{Type, Val};

pub(super) fn find(name: &str) -> Option<Function> {
    Some(match name {
        "abs" => computes(&[Number], Number, numbers::abs),
        "ceil" => computes(&[Number], Number, numbers::ceil),
        "floor" => computes(&[Number], Number, numbers::floor),
        "log" => computes(&[Number, Number], Number, numbers::log),
        "max" => computes(&[Number], Number, numbers::max).variadic(1),
        "min" => computes(&[Number], Number, numbers::min).variadic(1),
        "parseint" => computes(&[Any, Number], Number, numbers::parseint),
        "pow" => computes(&[Number, Number], Number, numbers::pow),
        "range" => computes(&[Number, Number, Number], Numbers, numbers::range).requiring(1),
        "signum" => computes(&[Number], Number, numbers::signum),
        "sum" => computes(&[Any], Number, numbers::sum),

        "chomp" => of_text(|it, _| Ok(Val::string(text(&it[0]).trim_end_matches(['\r', '\n'])))),
        "endswith" => computes(&[Text, Text], Bool, |it, _| Ok(Val::bool(text(&it[0]).ends_with(text(&it[1]))))),
        "format" => inspects(&[Text, Open], Text, format::format).variadic(1),
        "formatlist" => inspects(&[Text, Open], Texts, format::formatlist).variadic(1),
        "indent" => computes(&[Number, Text], Text, strings::indent),
        "join" => inspects(&[Text, Texts], Text, strings::join).variadic(2),
        "lower" => of_text(strings::lower),
        "regex" => computes(&[Text, Text], Any, patterns::regex),
        "regexall" => computes(&[Text, Text], List, patterns::regexall),
        "replace" => computes(&[Text, Text, Text], Text, patterns::replace),
        "split" => computes(&[Text, Text], Texts, strings::split),
        "startswith" => inspects(&[Text, Text], Bool, strings::startswith),
        "strcontains" => computes(&[Text, Text], Bool, |it, _| Ok(Val::bool(text(&it[0]).contains(text(&it[1]))))),
        "strrev" => of_text(strings::strrev),
        "substr" => computes(&[Text, Number, Number], Text, strings::substr),
        "templatestring" => arranges(&[Text, Any], Any, files::templatestring),
        "title" => of_text(strings::title),
        "trim" => computes(&[Text, Text], Text, strings::trim),
        "trimprefix" => computes(&[Text, Text], Text, strings::trimprefix),
        "trimspace" => of_text(|it, _| Ok(Val::string(text(&it[0]).trim()))),
        "trimsuffix" => computes(&[Text, Text], Text, strings::trimsuffix),
        "upper" => of_text(strings::upper),

        "alltrue" => inspects(&[Bools], Bool, lists::alltrue),
        "anytrue" => inspects(&[Bools], Bool, lists::anytrue),
        "chunklist" => arranges(&[List, Number], List, lists::chunklist),
        "coalesce" => arranges(&[Open], Any, lists::coalesce).variadic(1),
        "coalescelist" => arranges(&[Open], Any, lists::coalescelist).variadic(1),
        "compact" => arranges(&[Texts], Texts, lists::compact),
        "concat" => arranges(&[Open], Any, lists::concat).variadic(1),
        "contains" => inspects(&[Any, Open], Bool, lists::contains),
        "distinct" => arranges(&[List], List, lists::distinct),
        "element" => arranges(&[Any, Number], Any, lists::element),
        "flatten" => arranges(&[Any], Any, lists::flatten),
        "index" => inspects(&[Any, Any], Number, lists::index),
        "length" => arranges(&[Open], Number, lists::length),
        "matchkeys" => arranges(&[List, List, List], List, lists::matchkeys),
        "one" => arranges(&[Any], Any, lists::one),
        "reverse" => arranges(&[Any], Any, lists::reverse),
        "slice" => arranges(&[Any, Number, Number], Any, lists::slice),
        "sort" => arranges(&[Texts], Texts, lists::sort),

        "keys" => arranges(&[Open], Any, maps::keys),
        "lookup" => arranges(&[Any, Text, Open], Any, maps::lookup).requiring(2),
        "merge" => arranges(&[Open], Any, maps::merge).variadic(0),
        "transpose" => computes(&[TextsByKey], TextsByKey, maps::transpose),
        "values" => arranges(&[Any], Any, maps::values),
        "zipmap" => arranges(&[Texts, Any], Any, maps::zipmap),

        "setintersection" => arranges(&[Set], Set, sets::intersection).variadic(1),
        "setproduct" => arranges(&[Any], Any, sets::product).variadic(2),
        "setsubtract" => arranges(&[Set, Set], Set, sets::difference),
        "setunion" => arranges(&[Set], Set, sets::union).variadic(1),

        "terragrunt::deep_merge" => arranges(&[Open, Open], Any, super::terragrunt::deep_merge),
        "terragrunt::outputs" => arranges(&[Open, Open, Text], Any, super::terragrunt::outputs),
        "base64decode" => of_text(encoding::base64decode),
        "base64encode" => of_text(|it, _| Ok(base64(text(&it[0]).as_bytes()))),
        "base64gunzip" => of_text(encoding::base64gunzip),
        // Only Go's compressor gives the very same bytes.
        "base64gzip" => of_text(|_, _| Ok(Text.unknown())),
        "csvdecode" => computes(&[Text], Any, encoding::csvdecode),
        "jsondecode" => computes(&[Text], Any, json::decode),
        "jsonencode" => inspects(&[Open], Text, json::encode),
        "textdecodebase64" => computes(&[Text, Text], Text, encoding::textdecodebase64),
        "textencodebase64" => computes(&[Text, Text], Text, encoding::textencodebase64),
        "urldecode" => of_text(encoding::urldecode),
        "urlencode" => of_text(encoding::urlencode),
        "yamldecode" => computes(&[Text], Any, yaml_reader::decode),
        "yamlencode" => computes(&[Open], Text, yaml_writer::encode),

        "abspath" => of_text(files::abspath),
        "basename" => of_text(files::basename),
        "dirname" => of_text(files::dirname),
        "file" => of_file(|it, host| files::read(it, host, |text| Val::string(text))),
        "filebase64" => of_file(|it, host| files::read(it, host, |text| base64(text.as_bytes()))),
        "filebase64sha256" => of_file(|it, host| files::read(it, host, |text| base64(&digest::<Sha256>(text)))),
        "filebase64sha512" => of_file(|it, host| files::read(it, host, |text| base64(&digest::<Sha512>(text)))),
        "fileexists" => arranges(&[Text], Bool, files::fileexists),
        "filemd5" => of_file(|it, host| files::read(it, host, |text| hex(&digest::<Md5>(text)))),
        "fileset" => arranges(&[Text, Text], Set, files::fileset),
        "filesha1" => of_file(|it, host| files::read(it, host, |text| hex(&digest::<Sha1>(text)))),
        "filesha256" => of_file(|it, host| files::read(it, host, |text| hex(&digest::<Sha256>(text)))),
        "filesha512" => of_file(|it, host| files::read(it, host, |text| hex(&digest::<Sha512>(text)))),
        "pathexpand" => of_text(files::pathexpand),
        "templatefile" => arranges(&[Text, Any], Any, files::templatefile),

        "formatdate" => computes(&[Text, Text], Text, dates::formatdate),
        "plantimestamp" => arranges(&[], Text, dates::plantimestamp),
        "timeadd" => computes(&[Text, Text], Text, dates::timeadd),
        "timecmp" => computes(&[Text, Text], Number, dates::timecmp),
        "timestamp" => arranges(&[], Text, |_, _| Ok(Val::impure("timestamp", Type::String))),

        "base64sha256" => of_text(|it, _| Ok(base64(&digest::<Sha256>(text(&it[0]))))),
        "base64sha512" => of_text(|it, _| Ok(base64(&digest::<Sha512>(text(&it[0]))))),
        "bcrypt" => arranges(&[Open, Open], Text, encoding::bcrypt).requiring(1),
        "md5" => of_text(|it, _| Ok(hex(&digest::<Md5>(text(&it[0]))))),
        // What it gives is a secret, which would never be shown.
        "rsadecrypt" => computes(&[Text, Text], Text, |_, _| Ok(Text.unknown())),
        "sha1" => of_text(|it, _| Ok(hex(&digest::<Sha1>(text(&it[0]))))),
        "sha256" => of_text(|it, _| Ok(hex(&digest::<Sha256>(text(&it[0]))))),
        "sha512" => of_text(|it, _| Ok(hex(&digest::<Sha512>(text(&it[0]))))),
        "uuid" => arranges(&[], Text, |_, _| Ok(Val::impure("uuid", Type::String))),
        "uuidv5" => computes(&[Text, Text], Text, encoding::uuidv5),

        "cidrcontains" => computes(&[Text, Text], Bool, networks::contains),
        "cidrhost" => computes(&[Text, Number], Text, networks::host),
        "cidrnetmask" => of_text(networks::netmask),
        "cidrsubnet" => computes(&[Text, Number, Number], Text, networks::subnet),
        "cidrsubnets" => computes(&[Text, Number], Texts, networks::subnets).variadic(1),

        // Nothing tells which values are ephemeral, and a plan holds none.
        "ephemeralasnull" => arranges(&[Open], Any, |it, _| Ok(it[0].clone())),
        "issensitive" => arranges(&[Open], Bool, types::issensitive),
        "nonsensitive" => arranges(&[Open], Any, types::nonsensitive),
        "sensitive" => arranges(&[Open], Any, |it, _| Ok(it[0].with_sensitivity(true))),
        "tobool" => arranges(&[Open], Any, |it, host| types::to(&it[0], Type::Bool, host)),
        "tolist" => arranges(&[Open], Any, |it, host| types::to(&it[0], Type::list(Type::Any), host)),
        "tomap" => arranges(&[Open], Any, |it, host| types::to(&it[0], Type::map(Type::Any), host)),
        "tonumber" => arranges(&[Open], Any, |it, host| types::to(&it[0], Type::Number, host)),
        "toset" => arranges(&[Open], Any, |it, host| types::to(&it[0], Type::set(Type::Any), host)),
        "tostring" => arranges(&[Open], Any, |it, host| types::to(&it[0], Type::String, host)),

        // Until Terraform 0.14.
        "list" => arranges(&[Open], List, |it, _| Val::tuple(it.to_vec()).convert(&List.ty())).variadic(0),
        "map" => arranges(&[Open], Any, maps::of_pairs).variadic(0),
        _ => return None,
    })
}

fn function(style: Style, parameters: &'static [Kind], result: Kind, body: Body) -> Function {
    Function { parameters, fewest: parameters.len(), most: parameters.len(), result, style, body }
}

fn computes(parameters: &'static [Kind], result: Kind, body: Body) -> Function {
    function(Style::Computes, parameters, result, body)
}

fn inspects(parameters: &'static [Kind], result: Kind, body: Body) -> Function {
    function(Style::Inspects, parameters, result, body)
}

fn arranges(parameters: &'static [Kind], result: Kind, body: Body) -> Function {
    function(Style::Arranges, parameters, result, body)
}

fn of_text(body: Body) -> Function {
    computes(&[Text], Text, body)
}

fn of_file(body: Body) -> Function {
    arranges(&[Text], Text, body)
}

impl Function {
    fn requiring(self, fewest: usize) -> Function {
        Function { fewest, ..self }
    }

    fn variadic(self, fewest: usize) -> Function {
        Function { fewest, most: usize::MAX, ..self }
    }
}
