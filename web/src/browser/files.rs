//! Every way in ends as a list of `File`s, whose bytes the page itself never reads.

use js_sys::{Array, Function, Promise, Reflect};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    DataTransfer, File, FileList, FileSystemDirectoryEntry, FileSystemDirectoryReader, FileSystemEntry,
    FileSystemFileEntry,
};
use whyplan_model::{Prose, code, counted, prose};
use whyplan_sort::Sort;

/// Links between folders can form a loop.
const MOST_FOLDER_ENTRIES: usize = 50_000;

/// `content` is a string, a blob or bytes. A blob is not copied.
pub fn named(name: &str, content: &JsValue) -> Result<File, JsValue> {
    File::new_with_blob_sequence(&Array::of1(content), name)
}

/// The files of a picker. Those of a picked folder are named by their paths.
pub fn listed(list: Option<FileList>) -> Vec<File> {
    let files = list.iter().flat_map(|list| (0..list.length()).filter_map(|index| list.get(index)));
    files
        .filter_map(|file| match Reflect::get(&file, &"webkitRelativePath".into()).ok()?.as_string() {
            Some(path) if !path.is_empty() => (!is_skipped(&path)).then(|| named(&path, &file).ok())?,
            _ => Some(file),
        })
        .collect()
}

/// The files of a drop, folders included. The transfer is read at once, since it is emptied when its event ends.
pub fn dropped(transfer: &DataTransfer) -> impl Future<Output = Result<Vec<File>, Prose>> + use<> {
    let items = transfer.items();
    let (mut files, mut folders) = (Vec::new(), Vec::new());
    for item in (0..items.length()).filter_map(|index| items.get(index)) {
        match item.webkit_get_as_entry().ok().flatten() {
            Some(entry) if entry.is_directory() => folders.push(entry),
            _ => files.extend(item.get_as_file().ok().flatten()),
        }
    }
    async move {
        files.extend(walk(folders).await?);
        if files.is_empty() { Err("That folder holds no file to read.".into()) } else { Ok(files) }
    }
}

async fn walk(mut pending: Vec<FileSystemEntry>) -> Result<Vec<File>, Prose> {
    let mut files = Vec::new();
    for _ in 0..MOST_FOLDER_ENTRIES {
        let Some(entry) = pending.pop() else { break };
        let path = entry.full_path();
        let path = path.trim_start_matches('/');
        if entry.is_directory() && !is_skipped(path) {
            pending.extend(children(&entry.unchecked_into::<FileSystemDirectoryEntry>().create_reader()).await);
        } else if entry.is_file() {
            let entry: FileSystemFileEntry = entry.unchecked_into();
            let file = settled(|done, failed| entry.file_with_callback_and_callback(done, failed)).await;
            let unreadable = || prose!["The browser could not read ", code(path), ". It may be a broken link."];
            files.push(file.and_then(|file| named(path, &file).ok()).ok_or_else(unreadable)?);
        }
    }
    if !pending.is_empty() {
        return Err(prose![
            "That folder holds more than ",
            counted(MOST_FOLDER_ENTRIES, "file"),
            ", which is whyplan's limit."
        ]);
    }
    files.order_by_cached_key(File::name);
    Ok(files)
}

/// A reader hands its entries over a few at a time.
async fn children(reader: &FileSystemDirectoryReader) -> Vec<FileSystemEntry> {
    let mut entries = Vec::new();
    loop {
        let batch = settled(|done, failed| drop(reader.read_entries_with_callback_and_callback(done, failed))).await;
        match batch.map(|batch| Array::from(&batch)) {
            Some(batch) if batch.length() > 0 => entries.extend(batch.iter().map(FileSystemEntry::unchecked_from_js)),
            _ => return entries,
        }
    }
}

async fn settled(mut call: impl FnMut(&Function, &Function)) -> Option<JsValue> {
    JsFuture::from(Promise::new(&mut |done, failed| call(&done, &failed))).await.ok()
}

/// Folders that are large and hold no configuration.
fn is_skipped(path: &str) -> bool {
    let path = format!("/{path}/");
    ["/.git/", "/node_modules/", "/.terraform/providers/", "/.terraform/plugins/"]
        .iter()
        .any(|part| path.contains(part))
}
