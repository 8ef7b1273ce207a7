//! Unpacks gzip and zip, within the limits.

use std::io::{Cursor, Read};

use flate2::bufread::MultiGzDecoder;
use whyplan_model::{code, prose};
use zip::ZipArchive;

use crate::limits::{MOST_BYTES, MOST_MEMBERS};
use crate::{File, Refusal, refusals};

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

pub fn is_gzip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\x1f\x8b")
}

pub fn is_zip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"PK\x05\x06")
}

pub fn gunzip(file: &File, allowance: &mut Allowance) -> Result<File, Refusal> {
    let stated = file.bytes.last_chunk().map_or(0, |&size| u32::from_le_bytes(size));
    // The end of a file that is cut off states nothing, so the figure is only a hint. Deflate shrinks 1,032 times at most.
    let likely = (stated as usize).min(file.bytes.len().saturating_mul(1032));
    let likely = if likely > allowance.bytes { 0 } else { likely };
    let damaged = || Refusal(prose![code(&file.name), " is a gzip file that is cut off or damaged. Copy it again."]);
    let bytes = allowance.read(&file.name, MultiGzDecoder::new(&file.bytes[..]), likely)?.ok_or_else(damaged)?;
    Ok(File::new(file.name.strip_suffix(".gz").unwrap_or(&file.name), bytes))
}

/// The files for which `is_wanted` holds, named by their paths inside the archive.
pub fn unzip(file: &File, is_wanted: fn(&str) -> bool, allowance: &mut Allowance) -> Result<Vec<File>, Refusal> {
    let damaged = || refusals::mangled_saved_plan(&file.name);
    let mut archive = ZipArchive::new(Cursor::new(&file.bytes[..])).map_err(|_| damaged())?;
    allowance.members =
        (allowance.members.checked_sub(archive.len())).ok_or_else(|| refusals::too_many_members(&file.name))?;
    let mut members = Vec::new();
    for position in 0..archive.len() {
        let entry = archive.by_index_raw(position).map_err(|_| damaged())?;
        // Some Windows tools write backslashes.
        let name = String::from_utf8_lossy(entry.name_raw()).replace('\\', "/");
        let (size, is_encrypted) = (usize::try_from(entry.size()).unwrap_or(usize::MAX), entry.encrypted());
        drop(entry);
        if name.ends_with('/') || !is_wanted(&name) {
            continue;
        }
        if size > allowance.bytes {
            return Err(refusals::unpacks_too_large(&file.name));
        }
        let unsupported = |_| {
            let how = if is_encrypted { " is a zip with a password." } else { " is damaged, or packed in a rare way." };
            Refusal(prose![code(&file.name), how, " Unpack it, and use the files inside."])
        };
        let content = archive.by_index(position).map_err(unsupported)?;
        members.push(File::new(name, allowance.read(&file.name, content, size)?.ok_or_else(damaged)?));
    }
    Ok(members)
}

impl Allowance {
    /// None if the data is damaged.
    fn read(&mut self, name: &str, content: impl Read, likely: usize) -> Result<Option<Vec<u8>>, Refusal> {
        let (mut content, mut bytes) = (content.take(self.bytes as u64 + 1), Vec::new());
        let mut room = likely + 1;
        // Grown by hand, since doubling would ask for far more than the limit before reaching it.
        loop {
            let no_memory = |_| Refusal(prose![code(name), " unpacks to more than fits in memory."]);
            bytes.try_reserve_exact(room).map_err(no_memory)?;
            let Ok(count) = content.by_ref().take(room as u64).read_to_end(&mut bytes) else { return Ok(None) };
            if count < room {
                break;
            }
            room = (bytes.len() / 2 + 4096).min(content.limit() as usize + 1);
        }
        self.bytes = self.bytes.checked_sub(bytes.len()).ok_or_else(|| refusals::unpacks_too_large(name))?;
        bytes.shrink_to_fit();
        Ok(Some(bytes))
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
        assert_eq!(gunzip(&file, &mut allowance).unwrap_err(), refusals::unpacks_too_large("log.gz"));
    }
}
