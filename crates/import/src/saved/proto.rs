//! The protobuf messages of the `tfplan` member, with just the fields that are read.
//!
//! A field whose number has had another meaning, in an older release or in OpenTofu, is kept as bytes.

use bytes::Bytes;
use prost::Message;

#[derive(Message)]
pub struct Plan {
    #[prost(uint64, tag = "1")]
    pub version: u64,
    #[prost(message, repeated, tag = "2")]
    pub variables: Vec<Variable>,
    #[prost(message, repeated, tag = "3")]
    pub resource_changes: Vec<ResourceChange>,
    #[prost(message, repeated, tag = "4")]
    pub output_changes: Vec<OutputChange>,
    #[prost(bytes = "bytes", repeated, tag = "5")]
    pub targets: Vec<Bytes>,
    #[prost(bytes = "bytes", repeated, tag = "6")]
    pub exclusions: Vec<Bytes>,
    #[prost(message, optional, tag = "13")]
    pub backend: Option<Backend>,
    #[prost(string, tag = "14")]
    pub terraform_version: String,
    /// [`RelevantAttribute`]s, from 1.2.
    #[prost(bytes = "bytes", repeated, tag = "15")]
    pub relevant_attributes: Vec<Bytes>,
    #[prost(int32, tag = "17")]
    pub mode: i32,
    #[prost(message, repeated, tag = "18")]
    pub drift: Vec<ResourceChange>,
    /// [`CheckResults`], from 1.3.
    #[prost(bytes = "bytes", repeated, tag = "19")]
    pub checks: Vec<Bytes>,
    #[prost(bool, tag = "20")]
    pub errored: bool,
    #[prost(string, tag = "21")]
    pub timestamp: String,
    #[prost(bool, tag = "25")]
    pub applyable: bool,
    #[prost(bool, tag = "26")]
    pub complete: bool,
    /// [`Deferred`] changes, in Terraform.
    #[prost(bytes = "bytes", repeated, tag = "27")]
    pub deferred: Vec<Bytes>,
    /// [`Invocation`]s, in Terraform from 1.14.
    #[prost(bytes = "bytes", repeated, tag = "30")]
    pub invocations: Vec<Bytes>,
}

#[derive(Message)]
pub struct Invocation {
    #[prost(string, tag = "1")]
    pub address: String,
    #[prost(message, optional, tag = "4")]
    pub arguments: Option<Packed>,
    #[prost(message, repeated, tag = "5")]
    pub sensitive: Vec<Path>,
    /// None for `-invoke`.
    #[prost(message, optional, tag = "6")]
    pub trigger: Option<Trigger>,
}

#[derive(Message)]
pub struct Trigger {
    #[prost(string, tag = "1")]
    pub resource: String,
    /// Before and after a create, an update and a destroy, from 1 to 6.
    #[prost(int32, tag = "2")]
    pub event: i32,
}

#[derive(Message)]
pub struct Variable {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(message, required, tag = "2")]
    pub value: Packed,
}

#[derive(Message)]
pub struct Backend {
    #[prost(string, tag = "1")]
    pub kind: String,
    #[prost(message, required, tag = "2")]
    pub config: Packed,
    #[prost(string, tag = "3")]
    pub workspace: String,
}

#[derive(Message)]
pub struct Packed {
    #[prost(bytes = "bytes", tag = "1")]
    pub msgpack: Bytes,
}

#[derive(Message)]
pub struct ResourceChange {
    /// With the next five, the address before 1.1.
    #[prost(string, tag = "1")]
    pub module: String,
    #[prost(bool, tag = "2")]
    pub is_data: bool,
    #[prost(string, tag = "3")]
    pub type_name: String,
    #[prost(string, tag = "4")]
    pub name: String,
    #[prost(string, optional, tag = "5")]
    pub key: Option<String>,
    #[prost(uint64, optional, tag = "6")]
    pub index: Option<u64>,
    #[prost(string, tag = "7")]
    pub deposed: String,
    #[prost(bytes = "bytes", tag = "8")]
    pub provider: Bytes,
    #[prost(message, required, tag = "9")]
    pub change: Change,
    #[prost(message, repeated, tag = "11")]
    pub replace_paths: Vec<Path>,
    #[prost(int32, tag = "12")]
    pub reason: i32,
    #[prost(string, tag = "13")]
    pub address: String,
    #[prost(string, tag = "14")]
    pub previous_address: String,
}

#[derive(Message)]
pub struct Change {
    #[prost(int32, tag = "1")]
    pub action: i32,
    #[prost(message, repeated, tag = "2")]
    pub values: Vec<Packed>,
    #[prost(message, repeated, tag = "3")]
    pub before_sensitive: Vec<Path>,
    #[prost(message, repeated, tag = "4")]
    pub after_sensitive: Vec<Path>,
    #[prost(message, optional, tag = "5")]
    pub importing: Option<Importing>,
}

#[derive(Message)]
pub struct Importing {
    #[prost(string, tag = "1")]
    pub id: String,
}

#[derive(Message)]
pub struct OutputChange {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(message, required, tag = "2")]
    pub change: Change,
    #[prost(bool, tag = "3")]
    pub sensitive: bool,
}

#[derive(Message)]
pub struct Path {
    #[prost(message, repeated, tag = "1")]
    pub steps: Vec<Step>,
}

#[derive(Message)]
pub struct Step {
    #[prost(string, optional, tag = "1")]
    pub attribute: Option<String>,
    #[prost(message, optional, tag = "2")]
    pub key: Option<Packed>,
}

#[derive(Message)]
pub struct RelevantAttribute {
    #[prost(string, tag = "1")]
    pub resource: String,
    #[prost(message, required, tag = "2")]
    pub path: Path,
}

#[derive(Message)]
pub struct CheckResults {
    #[prost(string, tag = "2")]
    pub address: String,
    #[prost(int32, tag = "3")]
    pub status: i32,
    #[prost(message, repeated, tag = "4")]
    pub objects: Vec<CheckResult>,
}

#[derive(Message)]
pub struct CheckResult {
    #[prost(string, tag = "1")]
    pub address: String,
    #[prost(int32, tag = "2")]
    pub status: i32,
    #[prost(string, repeated, tag = "3")]
    pub messages: Vec<String>,
}

#[derive(Message)]
pub struct Deferred {
    #[prost(message, required, tag = "2")]
    pub change: ResourceChange,
}
