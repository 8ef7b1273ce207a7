//! Base64, URLs, character sets, CSV and hashes.

use std::io::Read;

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use csv_core::ReadFieldResult;
use sha1::{Digest, Sha1};
use uuid::Uuid;
use whyplan_model::Str;

use super::{Host, Kind, LONGEST_TEXT, Outcome, text};
use crate::{Fault, Type, Val};

/// As lenient as Go's.
const BASE64: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::STANDARD, GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true));

pub(super) fn base64(bytes: &[u8]) -> Val {
    Val::string(BASE64.encode(bytes))
}

pub(super) fn hex(bytes: &[u8]) -> Val {
    Val::string(bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>())
}

pub(super) fn digest<D: Digest>(text: &str) -> Vec<u8> {
    D::digest(text).to_vec()
}

fn from_base64(encoded: &Val) -> Result<Vec<u8>, Fault> {
    BASE64.decode(text(encoded).replace(['\r', '\n'], "")).map_err(|_| Fault::new("The string is not valid base64."))
}

fn utf8(bytes: Vec<u8>) -> Outcome {
    String::from_utf8(bytes).map(Val::string).map_err(|_| Fault::new("The decoded bytes are not valid UTF-8."))
}

pub(super) fn base64decode(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    utf8(from_base64(&arguments[0])?)
}

pub(super) fn base64gunzip(arguments: &[Val], host: &mut dyn Host) -> Outcome {
    let (packed, mut bytes) = (from_base64(&arguments[0])?, Vec::new());
    let read = flate2::read::GzDecoder::new(&packed[..]).take(LONGEST_TEXT as u64 + 1).read_to_end(&mut bytes);
    host.spend(bytes.len() / 16)?;
    read.map_err(|_| Fault::new("The decoded bytes are not valid gzip."))?;
    if bytes.len() > LONGEST_TEXT { Err(Fault::Exhausted) } else { utf8(bytes) }
}

/// With any other character set than these, the result is unknown.
enum Charset {
    Utf8,
    Utf16 {
        is_little_endian: bool,
    },
    /// One byte for each character up to this one.
    Bytes(char),
}

fn charset(name: &Val) -> Option<Charset> {
    Some(match text(name).to_ascii_uppercase().as_str() {
        "UTF-8" => Charset::Utf8,
        "UTF-16LE" => Charset::Utf16 { is_little_endian: true },
        "UTF-16BE" => Charset::Utf16 { is_little_endian: false },
        "ISO-8859-1" | "LATIN1" => Charset::Bytes('\u{ff}'),
        "US-ASCII" => Charset::Bytes('\u{7f}'),
        _ => return None,
    })
}

pub(super) fn textencodebase64(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    let text = text(&arguments[0]);
    let bytes: Vec<u8> = match charset(&arguments[1]) {
        None => return Ok(Kind::Text.unknown()),
        Some(Charset::Utf8) => text.into(),
        Some(Charset::Utf16 { is_little_endian: true }) => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        Some(Charset::Utf16 { .. }) => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        Some(Charset::Bytes(last)) if text.chars().all(|it| it <= last) => text.chars().map(|it| it as u8).collect(),
        Some(Charset::Bytes(_)) => return Err(Fault::new("The encoding lacks a character of the string.")),
    };
    Ok(base64(&bytes))
}

pub(super) fn textdecodebase64(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    let bytes = from_base64(&arguments[0])?;
    let decoded = match charset(&arguments[1]) {
        None => return Ok(Kind::Text.unknown()),
        Some(Charset::Utf8) => return utf8(bytes),
        Some(Charset::Utf16 { is_little_endian }) => {
            let unit = if is_little_endian { u16::from_le_bytes } else { u16::from_be_bytes };
            let (pairs, rest) = bytes.as_chunks::<2>();
            String::from_utf16(&pairs.iter().copied().map(unit).collect::<Vec<_>>()).ok().filter(|_| rest.is_empty())
        }
        Some(Charset::Bytes(last)) => {
            bytes.into_iter().map(|it| Some(char::from(it)).filter(|it| *it <= last)).collect()
        }
    };
    decoded.map(Val::string).ok_or_else(|| Fault::new("The decoded bytes are not valid in this encoding."))
}

pub(super) fn urlencode(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    let encoded: String = form_urlencoded::byte_serialize(text(&arguments[0]).as_bytes()).collect();
    // Go differs from browsers in these two.
    Ok(Val::string(encoded.replace('*', "%2A").replace("%7E", "~")))
}

pub(super) fn urldecode(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    let encoded = text(&arguments[0]).replace('+', " ");
    if !encoded.split('%').skip(1).all(|rest| rest.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2) {
        return Err(Fault::new("A % must be followed by two hexadecimal digits."));
    }
    utf8(percent_encoding::percent_decode_str(&encoded).collect())
}

pub(super) fn csvdecode(arguments: &[Val], host: &mut dyn Host) -> Outcome {
    let mut records = records(text(&arguments[0]), host)?.into_iter();
    let names = records.next().ok_or_else(|| Fault::new("The CSV has no header line."))?;
    let object =
        |fields: Vec<Str>| Val::object(names.iter().cloned().zip(fields.into_iter().map(Val::string)).collect());
    let header = object(names.clone());
    if header.width() < names.len() {
        return Err(Fault::new("Two columns of the CSV have the same name."));
    }
    let rows: Option<_> = records.map(|fields| (fields.len() == names.len()).then(|| object(fields))).collect();
    Ok(Val::list(
        header.ty().clone(),
        rows.ok_or_else(|| Fault::new("A line of the CSV has the wrong number of fields."))?,
    ))
}

fn records(csv: &str, host: &mut dyn Host) -> Result<Vec<Vec<Str>>, Fault> {
    let csv = csv.replace("\r\n", "\n");
    let (mut reader, mut rest, mut field) = (csv_core::Reader::new(), csv.as_bytes(), vec![0; csv.len() + 1]);
    let (mut records, mut record, mut length) = (Vec::new(), Vec::new(), 0);
    loop {
        host.spend(1)?;
        let (result, read, written) = reader.read_field(rest, &mut field[length..]);
        (rest, length) = (&rest[read..], length + written);
        match result {
            ReadFieldResult::Field { record_end } => {
                record.push(String::from_utf8_lossy(&field[..std::mem::take(&mut length)]).into());
                records.extend(record_end.then(|| std::mem::take(&mut record)));
            }
            ReadFieldResult::InputEmpty => {}
            ReadFieldResult::End | ReadFieldResult::OutputFull => return Ok(records),
        }
    }
}

pub(super) fn uuidv5(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    let namespace = match text(&arguments[0]) {
        "dns" => Uuid::NAMESPACE_DNS,
        "url" => Uuid::NAMESPACE_URL,
        "oid" => Uuid::NAMESPACE_OID,
        "x500" => Uuid::NAMESPACE_X500,
        other => {
            Uuid::try_parse(other).map_err(|_| Fault::new("The namespace must be dns, url, oid, x500 or a UUID."))?
        }
    };
    let hash = Sha1::new().chain_update(namespace.as_bytes()).chain_update(text(&arguments[1])).finalize();
    Ok(Val::string(uuid::Builder::from_sha1_bytes(std::array::from_fn(|at| hash[at])).into_uuid().to_string()))
}

pub(super) fn bcrypt(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    let salt = Val::impure("bcrypt", Type::String);
    Ok(salt.clone().made_from(&[&[salt], arguments].concat()))
}
