//! Unpacks gzip, zip, tar and base64, within the limits.

use std::io::{Cursor, Read};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use flate2::bufread::MultiGzDecoder;
use zip::ZipArchive;

use crate::fault::{Fault, Limit};
use crate::limits::{MOST_BYTES, MOST_MEMBERS};
use crate::paths::is_foreign;
use crate::{File, Origin};

const TAR_BLOCK: usize = 512;

/// How a zip, a gzip file and JSON start in base64.
const BASE64_STARTS: [&str; 6] = ["UEsDB", "H4sI", "eyJ", "ewog", "ewoJ", "ew0K"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Packing {
    Gzip,
    Zip,
    Tar,
}

impl Packing {
    pub fn of(bytes: &[u8]) -> Option<Packing> {
        match bytes {
            [0x1f, 0x8b, ..] => Some(Packing::Gzip),
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Some(Packing::Zip),
            _ => matches!(bytes.get(257..263), Some(b"ustar\0" | b"ustar ")).then_some(Packing::Tar),
        }
    }
}

/// What one drop may still unpack.
pub struct Allowance {
    bytes: usize,
    members: usize,
}

impl Default for Allowance {
    fn default() -> Allowance {
        Allowance { bytes: MOST_BYTES, members: MOST_MEMBERS }
    }
}

pub fn gunzip(file: &File, allowance: &mut Allowance) -> Result<File, Fault> {
    let stated = file.bytes.last_chunk().map_or(0, |&size| u32::from_le_bytes(size));
    // The end of a file that is cut off states nothing, so the figure is only a hint. Deflate shrinks 1,032 times at most.
    let likely = (stated as usize).min(file.bytes.len().saturating_mul(1032));
    let likely = if likely > allowance.bytes { 0 } else { likely };
    let bytes = allowance.read(MultiGzDecoder::new(&file.bytes[..]), likely, Fault::DamagedGzip)?;
    Ok(File { origin: file.origin, ..File::new(file.name.strip_suffix(".gz").unwrap_or(&file.name), bytes) })
}

/// The members, named by their paths inside the archive.
pub fn unzip(file: &File, allowance: &mut Allowance) -> Result<Vec<File>, Fault> {
    let mut archive = ZipArchive::new(Cursor::new(&file.bytes[..])).map_err(|_| Fault::DamagedZip)?;
    allowance.count(archive.len())?;
    let mut members = Vec::new();
    for position in 0..archive.len() {
        let entry = archive.by_index_raw(position).map_err(|_| Fault::DamagedZip)?;
        let name = member_name(entry.name_raw());
        let (size, is_encrypted) = (usize::try_from(entry.size()).unwrap_or(usize::MAX), entry.encrypted());
        drop(entry);
        if name.ends_with('/') || is_foreign(&name) {
            continue;
        }
        if size > allowance.bytes {
            return Err(Fault::OverLimit(Limit::UnpackedSize));
        }
        let unsupported = |_| if is_encrypted { Fault::ZipPassword } else { Fault::RareZip };
        let content = archive.by_index(position).map_err(unsupported)?;
        members
            .push(File { origin: Origin::Found, ..File::new(name, allowance.read(content, size, Fault::DamagedZip)?) });
    }
    Ok(members)
}

/// The members, which share the archive's memory.
pub fn untar(file: &File, allowance: &mut Allowance) -> Result<Vec<File>, Fault> {
    let mut archive = tar::Archive::new(Cursor::new(&file.bytes[..]));
    let (mut members, mut end) = (Vec::new(), 0);
    for entry in archive.entries_with_seek().map_err(|_| Fault::DamagedTar)? {
        let entry = entry.map_err(|_| Fault::DamagedTar)?;
        allowance.count(1)?;
        let start = entry.raw_file_position();
        let stop = start.checked_add(entry.size()).filter(|&stop| stop <= file.bytes.len() as u64);
        end = stop.ok_or(Fault::DamagedTar)? as usize;
        let name = member_name(&entry.path_bytes());
        if entry.header().entry_type().is_file() && !is_foreign(&name) {
            members.push(File { name, bytes: file.bytes.slice(start as usize..end), origin: Origin::Found });
        }
    }
    // An archive that is cut between two members lacks only the empty block that ends it.
    let is_ended = file.bytes.len() >= end.next_multiple_of(TAR_BLOCK) + TAR_BLOCK;
    if is_ended { Ok(members) } else { Err(Fault::DamagedTar) }
}

/// Some Windows tools write backslashes, and `tar -C folder .` starts each name with a dot.
fn member_name(raw: &[u8]) -> String {
    String::from_utf8_lossy(raw).replace('\\', "/").trim_start_matches("./").to_owned()
}

/// What a text holds in base64, if it starts as a plan or an archive would.
pub fn from_base64(text: &str) -> Option<Result<Vec<u8>, Fault>> {
    let text = text.trim().trim_matches('"');
    BASE64_STARTS.iter().find(|start| text.starts_with(*start))?;
    let digits: Vec<u8> = text.trim_end_matches('=').bytes().filter(|byte| !byte.is_ascii_whitespace()).collect();
    // A JSON Web Token starts as JSON does, and has dots.
    (!digits.contains(&b'.')).then(|| STANDARD_NO_PAD.decode(digits).map_err(|_| Fault::DamagedBase64))
}

impl Allowance {
    fn count(&mut self, members: usize) -> Result<(), Fault> {
        self.members = self.members.checked_sub(members).ok_or(Fault::OverLimit(Limit::Members))?;
        Ok(())
    }

    fn read(&mut self, content: impl Read, likely: usize, damaged: Fault) -> Result<Vec<u8>, Fault> {
        let (mut content, mut bytes) = (content.take(self.bytes as u64 + 1), Vec::new());
        let mut room = likely + 1;
        // Grown by hand, since doubling would ask for far more than the limit before reaching it.
        loop {
            bytes.try_reserve_exact(room).map_err(|_| Fault::OverLimit(Limit::Memory))?;
            let Ok(count) = content.by_ref().take(room as u64).read_to_end(&mut bytes) else { return Err(damaged) };
            if count < room {
                break;
            }
            room = (bytes.len() / 2 + 4096).min(content.limit() as usize + 1);
        }
        self.bytes = self.bytes.checked_sub(bytes.len()).ok_or(Fault::OverLimit(Limit::UnpackedSize))?;
        bytes.shrink_to_fit();
        Ok(bytes)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn the_allowance_is_shared_by_all_that_a_drop_unpacks() {
        let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        packer.write_all(&[b' '; 60_000]).unwrap();
        // Only the last of several members states its size.
        let file = File::new("log.gz", packer.finish().unwrap().repeat(2));
        let mut allowance = Allowance { bytes: 200_000, members: 0 };
        assert_eq!(gunzip(&file, &mut allowance).unwrap().bytes.len(), 120_000);
        assert_eq!(gunzip(&file, &mut allowance).unwrap_err(), Fault::OverLimit(Limit::UnpackedSize));
    }
}
