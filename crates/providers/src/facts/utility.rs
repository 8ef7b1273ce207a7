//! Providers that talk to no service.

use super::*;

const NO_SERVICE: &str = "what the provider is for";
const PLANNED: &str = "a plan made with the provider";

pub const FACTS: &[Fact] = &[
    Fact::new(&["terraform_data"], Kind::Copies(("output", "input")), "Its output is a copy of its input", NO_SERVICE),
    Fact::new(
        &[
            "terraform_data",
            "null_resource",
            "local_file",
            "local_sensitive_file",
            "random_id",
            "random_integer",
            "random_password",
            "random_pet",
            "random_shuffle",
            "random_string",
            "random_uuid",
            "time_static",
            "time_offset",
            "time_rotating",
            "time_sleep",
            "tls_private_key",
            "tls_cert_request",
            "tls_self_signed_cert",
            "tls_locally_signed_cert",
        ],
        Kind::Verbatim,
        "Its arguments are kept in the state as they are written",
        NO_SERVICE,
    ),
    Fact::new(&["time_rotating"], Kind::DropsItself, "It is created again once its time has passed", PLANNED),
    Fact::new(
        &["local_file", "local_sensitive_file"],
        Kind::DropsItself,
        "It is created again wherever the file is missing or differs, as on a fresh checkout",
        PLANNED,
    ),
    Fact::new(
        &["null_data_source", "template_file", "cloudinit_config", "template_cloudinit_config", "tls_public_key"],
        Kind::Lookup(Lookup::Constant),
        "Its answer is worked out from its arguments",
        NO_SERVICE,
    ),
    Fact::new(
        &["external", "http", "archive_file", "local_file", "local_sensitive_file", "terraform_remote_state"],
        Kind::Lookup(Lookup::Volatile),
        "It reads a file or runs a program, often the work of what it waits for",
        NO_SERVICE,
    ),
];
