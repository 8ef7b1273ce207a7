//! An error that no other rule explains, sorted by its status and by the clouds' documented codes.

use whyplan_model::{Diagnostic, DiagnosticKind, Outage, Prose, code, prose};

use crate::context::{Context, distinct, grouped};
use crate::{Certainty, Finding, Fix, Rule, RuleId};

pub const RULE: Rule = Rule {
    id: RuleId::ErrorClass,
    name: "error-class",
    summary: "An error is of a common kind, with a known next step.",
    fires_when: "the error has a status or a code for missing credentials, a missing permission, a forbidding policy, a disabled API, a quota, \
        throttling, a timeout, a busy or missing object, an invalid or immutable value or a fault of the service, shows a fault of the \
        provider, or is Terraform's own error for a version, an argument or an expression. Errors of one kind share a finding.",
    stays_quiet_when: "another rule explains the error, or it has no known status or code.",
    remedy: "Take the next step that the finding gives for its kind.",
    check,
};

struct Class {
    /// Parts of a code or a message, in lower case.
    signs: &'static [&'static str],
    statuses: &'static [u16],
    title: &'static str,
    meaning: &'static str,
    next_step: &'static str,
}

/// Terraform's own errors, by how their summaries start.
const OWN: &[Class] = &[
    Class {
        signs: &[
            "unsupported terraform core version",
            "unsupported opentofu core version",
            "failed to query available provider",
            "inconsistent dependency lock file",
            "resource instance managed by newer provider",
            "incompatible provider version",
            "incompatible api version",
            "saved plan is stale",
            "failed to resolve provider packages",
            "required plugins are not installed",
            "module not installed",
            "module version requirements have changed",
        ],
        statuses: &[],
        title: "The installed versions or the saved files do not match",
        meaning: "Terraform, a provider, a module, the lock file, the state or the saved plan is of another version than this run needs.",
        next_step: "Compare the versions in the error with the constraints. Install the Terraform that they ask for, or run init -upgrade for a provider or a module. Then make a new plan.",
    },
    Class {
        signs: &[
            "unsupported argument",
            "unsupported block type",
            "invalid resource type",
            "invalid data source",
            "conflicting configuration arguments",
            "invalid combination of arguments",
        ],
        statuses: &[],
        title: "A block does not fit what its provider or module accepts",
        meaning: "The name is misspelt, or this version of the provider or module takes other arguments.",
        next_step: "Compare the block with the documentation of the installed version, and read the upgrade guide if that version changed.",
    },
    Class {
        signs: &["missing required argument", "no value for required variable"],
        statuses: &[],
        title: "A required value is not set",
        meaning: "The block or the variable that the error names needs a value, and gets none.",
        next_step: "Set the argument or the variable that the error names. If it was optional before, read the upgrade guide of the provider or module.",
    },
    Class {
        signs: &[
            "plugin did not respond",
            "the plugin encountered an error",
            "unexpected eof",
            "connection is shut down",
        ],
        statuses: &[],
        title: "The provider stopped in the middle of its work",
        meaning: "Terraform lost its connection to the provider, most often because the provider crashed.",
        next_step: "Look for a line that starts with panic: in the output or in crash.log. Try a newer provider, and report it there with that line.",
    },
    Class {
        signs: &["diffs didn't match during apply"],
        statuses: &[],
        title: "The apply found another change than the plan had",
        meaning: "A value changed between the plan and the apply, most often because something that it reads was changed first.",
        next_step: "Make a new plan, and apply that. If it fails again, upgrade Terraform and the provider.",
    },
    Class {
        signs: &[
            "invalid index",
            "unsupported attribute",
            "invalid function argument",
            "error in function call",
            "reference to undeclared",
            "invalid reference",
            "incorrect attribute value type",
            "inconsistent conditional result types",
            "invalid template interpolation value",
            "attempt to get attribute from null",
            "attempt to index null",
            "iteration over null value",
            "duplicate object key",
            "invalid operand",
            "invalid value for variable",
            "invalid value for input variable",
            "invalid dynamic for_each value",
            "missing map element",
            "call to unknown function",
        ],
        statuses: &[],
        title: "An expression cannot be evaluated",
        meaning: "Terraform raised this error itself, so the fault is in the configuration or its variables, not in the cloud.",
        next_step: "Correct the expression at the line that the error names. terraform console shows the values that it reads.",
    },
];

/// A code says more than a status, and an earlier class more than a later one.
const OF_SERVICES: &[Class] = &[
    Class {
        signs: &[
            "invalidclienttokenid",
            "expiredtoken",
            "signaturedoesnotmatch",
            "unrecognizedclient",
            "authfailure",
            "invalidaccesskeyid",
            "nocredentialproviders",
            "no valid credential sources",
            "authenticationtoken",
            "aadsts",
            "unauthenticated",
            "invalid_grant",
            "could not find default credentials",
            "az login",
        ],
        statuses: &[401],
        title: "The provider's credentials are missing, wrong or expired",
        meaning: "The service did not accept the provider's login.",
        next_step: "Log in again, and check which profile, role or variables this run uses.",
    },
    Class {
        signs: &["service_disabled", "accessnotconfigured", "missingsubscriptionregistration", "optinrequired"],
        statuses: &[],
        title: "The service is not enabled for this account",
        meaning: "The account, project or subscription has not switched this service on.",
        next_step: "Enable or register the service that the error names, wait a few minutes, and run again.",
    },
    Class {
        signs: &[
            "throttl",
            "toomanyrequests",
            "too many requests",
            "requestlimitexceeded",
            "ratelimitexceeded",
            "rate limit",
            "rate exceeded",
        ],
        statuses: &[429],
        title: "The service is throttling the requests",
        meaning: "The run made more requests than the service allows in that time.",
        next_step: "Run again later, with a lower -parallelism or more retries in the provider block.",
    },
    Class {
        signs: &[
            "limitexceeded",
            "quotaexceeded",
            "quota_exceeded",
            "quota exceeded",
            "exceeded quota",
            " quota '",
            " quota.",
            "resource_exhausted",
        ],
        statuses: &[],
        title: "A quota is used up",
        meaning: "The account may not have any more of what the run asked for.",
        next_step: "Ask for a higher quota, or free some of it. A replacement that is created first needs room for both objects.",
    },
    Class {
        signs: &[
            "explicit deny",
            "forbiddenbyfirewall",
            "forbiddenbyconnection",
            "requestdisallowedbypolicy",
            "vpcservicecontrols",
            "violates constraint",
        ],
        statuses: &[],
        title: "A policy or a firewall forbids the request",
        meaning: "A rule denies it outright, so granting a permission will not help.",
        next_step: "Ask the owner of the policy that the error names, or run from a network that the service allows.",
    },
    Class {
        signs: &[
            "accessdenied",
            "unauthorizedoperation",
            "authorizationfailed",
            "permission_denied",
            "authorization_requestdenied",
            "is not authorized to perform",
            "is forbidden: user",
        ],
        statuses: &[403],
        title: "The run lacks a permission",
        meaning: "The service refused the request for the identity that the provider uses.",
        next_step: "Check that this is the identity and the account that you meant, and grant it the permission. A new grant may take some minutes.",
    },
    Class {
        signs: &[
            "context deadline exceeded",
            "timeout while waiting for",
            "i/o timeout",
            "client.timeout exceeded",
            "timed out waiting",
        ],
        statuses: &[408, 504],
        title: "The provider stopped waiting",
        meaning: "The service did not answer or finish in time. It may have gone on with the work.",
        next_step: "Look at the object in the service before you apply again. If it is only slow, raise the resource's timeouts. If nothing answered, check the network.",
    },
    Class {
        signs: &[
            "incorrectinstancestate",
            "incorrectstate",
            "invaliddbinstancestate",
            "invaliddbclusterstate",
            "concurrentmodification",
            "operationaborted",
            "operationinprogress",
            "resourcenotready",
        ],
        statuses: &[],
        title: "An object is not ready for this step",
        meaning: "The service refused because the object is in another state, or other work on it has not finished.",
        next_step: "Wait until the object is ready, and apply again. If two resources work on it at once, make one depend on the other.",
    },
    Class {
        signs: &["is immutable", "are immutable", "updates to statefulset spec", "propertychangenotallowed"],
        statuses: &[],
        title: "The service cannot change this in place",
        meaning: "The provider planned an update of something that is fixed once the object exists.",
        next_step: "Undo the edit, or plan with -replace for this resource if losing the object is acceptable.",
    },
    Class {
        signs: &["notfound", "not_found", "nosuch", "couldn't find resource", "query returned no results"],
        statuses: &[404],
        title: "Something that the run needs was not found",
        meaning: "The service does not know the object that the error names.",
        next_step: "Check its name, and the provider's region and account. If this run creates it, refer to that resource, so that Terraform waits for it.",
    },
    Class {
        signs: &[
            "invalidparameter",
            "validationexception",
            "validationerror",
            "malformed",
            "invalid_argument",
            "invalidrequest",
            "invalidinput",
            "invalidargument",
        ],
        statuses: &[400, 422],
        title: "The service rejected the request as invalid",
        meaning: "The provider passed on a value, or asked for a step, that the service does not allow here.",
        next_step: "Change what the error names. If your configuration does not set it, try a newer provider, and report it there.",
    },
    Class {
        signs: &["internalservererror", "internalfailure", "serviceunavailable"],
        statuses: &[500, 502, 503],
        title: "The service had a fault of its own",
        meaning: "The service failed while it handled the request.",
        next_step: "Run again. If it lasts, give the request id to the service's support.",
    },
    Class {
        signs: &["strconv.parse", "strconv.atoi", "into go struct field", "into go value of type"],
        statuses: &[],
        title: "The provider could not parse a value",
        meaning: "A value in the service's answer, the state or the configuration has a form that the provider does not expect.",
        next_step: "If your configuration does not set the value in the error, try a newer provider, and report it there.",
    },
    Class {
        signs: &[],
        statuses: &[200, 201, 202, 204],
        title: "The provider took a success for an error",
        meaning: "The service answered with a status that means success, so the object may exist although the state lacks it.",
        next_step: "Look for the object in the service before you apply again, and import it if it is there. Try a newer provider, and report it there.",
    },
];

fn check(context: &Context) -> Vec<Finding> {
    // A refused connection has a rule of its own only where the provider's settings are unknown.
    let is_general = |kind: &_| matches!(kind, DiagnosticKind::Other | DiagnosticKind::NoConnection(Outage::Refused));
    let errors = context.plan.errors.iter().enumerate().filter(|(_, it)| is_general(&it.kind));
    let classed = errors.filter_map(|(position, error)| Some((position, error, class_of(error)?)));
    grouped(classed, |(.., (class, _))| class.title).iter().map(|group| report(context, group)).collect()
}

/// With how sure that is: a status alone has several meanings.
fn class_of(error: &Diagnostic) -> Option<(&'static Class, Certainty)> {
    let text = format!("{} {}", error.summary, error.detail).to_lowercase();
    let own = OWN.iter().find(|class| class.signs.iter().any(|start| text.starts_with(start)));
    // The name of an argument, such as `throttling_burst_limit`, is no code.
    let unnamed = text.split(' ').filter(|word| !word.contains('_')).collect::<Vec<_>>().join(" ");
    let shows = |sign: &&str| if sign.contains('_') { &text } else { &unnamed }.contains(sign);
    let by_code = || OF_SERVICES.iter().find(|class| class.signs.iter().any(shows));
    let by_status =
        || status(&text).and_then(|status| OF_SERVICES.iter().find(|class| class.statuses.contains(&status)));
    own.or_else(by_code).map(|class| (class, Certainty::Likely)).or_else(|| Some((by_status()?, Certainty::Possible)))
}

/// `StatusCode: 403`, `Error 403:`, `unexpected status 403`, `HTTP 403`, `: 403 Forbidden`.
fn status(text: &str) -> Option<u16> {
    let words: Vec<_> = text.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let is_status = |pair: &&[&str]| {
        pair[1].len() == 3 && ["statuscode", "status", "code", "error", "http", "response"].contains(&pair[0])
    };
    let named = |pair: &&[&str]| {
        pair[0].len() == 3
            && ["forbidden", "unauthorized", "not", "bad", "unprocessable", "validation"].contains(&pair[1])
    };
    let stated = words
        .windows(2)
        .filter(is_status)
        .map(|pair| pair[1])
        .chain(words.windows(2).filter(named).map(|pair| pair[0]));
    // An operation may be accepted, and fail later with a code of its own. Only Azure's client says that it has none.
    let is_bare_success = |number: &u16| (200..300).contains(number) && text.contains("code=\"unknown\"");
    stated.filter_map(|number| number.parse().ok()).find(|it| (400..600).contains(it) || is_bare_success(it))
}

/// `ec2:RunInstances`, `compute.networks.create`, `Microsoft.Network/virtualNetworks/write`.
fn permissions(error: &Diagnostic) -> impl Iterator<Item = &str> {
    const BEFORE: [&str; 6] =
        ["to perform: ", "perform action '", "Required '", "Permission '", "Permission \"", "does not have "];
    let rests = [&error.summary, &error.detail]
        .into_iter()
        .flat_map(|text| BEFORE.iter().flat_map(move |it| text.split(it).skip(1)));
    let names =
        rests.filter_map(|rest| rest.split([' ', '\'', '"', ',']).next()).map(|name| name.trim_end_matches('.'));
    names.filter(|name| name.contains([':', '.', '/']))
}

fn report(context: &Context, group: &[(usize, &Diagnostic, (&Class, Certainty))]) -> Finding {
    let (class, certainty) = group[0].2;
    let subjects = distinct(group.iter().flat_map(|(_, error, _)| context.named_by(error)));
    let lacking =
        distinct(group.iter().filter(|_| class.statuses == [403]).flat_map(|(_, error, _)| permissions(error)));
    let lacking = Prose::list(lacking.into_iter().map(|name| code(context.secrets.mask(name))), 10);
    let stopped = if subjects.is_empty() { prose![] } else { prose![" It stopped ", context.names(&subjects), "."] };
    Finding {
        title: prose![class.title, if lacking.is_empty() { "" } else { ": " }, lacking],
        message: prose![class.meaning, stopped],
        certainty,
        evidence: if certainty == Certainty::Likely {
            "The error's code or wording says so."
        } else {
            "Only the error's HTTP status says so."
        }
        .into(),
        errors: group.iter().map(|(position, ..)| *position).collect(),
        fix: Fix { advice: class.next_step.into(), ..Fix::default() },
        ..context.finding(&RULE, subjects)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error(summary: &str) -> Diagnostic {
        let (summary, detail) = (summary.into(), String::new());
        Diagnostic { kind: DiagnosticKind::Other, summary, detail, addresses: Vec::new(), site: None, span: None }
    }

    #[test]
    fn a_code_counts_before_a_status() {
        let cases = [
            ("StatusCode: 400, api error VcpuLimitExceeded: You asked for more", Some("A quota")),
            ("StatusCode: 503, api error RequestLimitExceeded: slow down", Some("The service is throttling")),
            ("StatusCode: 403, api error ExpiredToken: too old", Some("The provider's credentials")),
            ("googleapi: Error 403: it is off. reason: SERVICE_DISABLED", Some("The service is not enabled")),
            ("GET https://example.test/repos/a: 404 Not Found []", Some("Something that the run needs")),
            ("unexpected status 400 (400 Bad Request)", Some("The service rejected")),
            ("expected throttling_burst_limit to be at least (0)", None),
            ("api error AccessDenied: with an explicit deny in a policy", Some("A policy")),
            ("Invalid index", Some("An expression")),
            ("Missing required argument", Some("A required value")),
            ("Plugin did not respond", Some("The provider stopped in")),
            ("StatusCode: 400, api error IncorrectState: it is starting", Some("An object is not ready")),
            ("StatusCode=202 -- Original Error: Status=202 Code=\"Unknown\"", Some("The provider took a success")),
            ("StatusCode=200 -- Original Error: Code=\"ExtensionFailed\"", None),
            ("PATCH https://example.test/a: 422 Validation Failed []", Some("The service rejected")),
            ("Service \"a\" is invalid: spec.clusterIP: field is immutable", Some("The service cannot change")),
            ("strconv.ParseBool: parsing \"\": invalid syntax", Some("The provider could not parse")),
            ("the disk has 404 blocks on port 500", None),
        ];
        for (summary, start) in cases {
            let title = class_of(&error(summary)).map(|(class, _)| class.title);
            assert_eq!(
                title.map(|title| start.is_some_and(|start| title.starts_with(start))),
                start.map(|_| true),
                "{summary}"
            );
        }
    }

    #[test]
    fn each_cloud_names_its_permission() {
        let text = "is not authorized to perform: ec2:RunInstances on resource; does not have authorization to perform \
            action 'Microsoft.Network/virtualNetworks/write' over scope; Required 'compute.disks.create' permission";
        let found: Vec<_> = permissions(&error(text)).map(str::to_owned).collect();
        assert_eq!(found, ["ec2:RunInstances", "Microsoft.Network/virtualNetworks/write", "compute.disks.create"]);
    }
}
