//! Brings the browser's files into this module's memory, a piece at a time, so that no second copy is ever whole.

use js_sys::{Array, ArrayBuffer, Reflect, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::ReadableStreamByobReader;
use whyplan_model::{code, prose};
use whyplan_session::{File, Refusal};

const PIECE_BYTES: usize = 4 << 20;

/// A wasm module has 4 GB in all, and reading takes up to three times a file's size.
const MOST_BYTES: f64 = 1.2e9;

/// Copying more would slow the drop, and double its memory.
const MOST_COPIED_BYTES: usize = 32_000_000;

/// `progress` hears what share of the bytes has come.
pub async fn read(handles: &Array, progress: &mut dyn FnMut(f64)) -> Result<Vec<File>, Refusal> {
    let handles: Vec<web_sys::File> = handles.iter().map(JsCast::unchecked_into).collect();
    let total: f64 = handles.iter().map(|handle| handle.size()).sum();
    if total > MOST_BYTES {
        return Err(Refusal("The files hold more than 1.2 GB, which is more than a browser can explain.".into()));
    }
    reserve(total as usize / 4 * 7);
    let mut done = 0;
    let mut advance = |bytes| {
        done += bytes;
        progress(done as f64 / total);
    };
    let mut files = Vec::new();
    for handle in &handles {
        let name = handle.name();
        let Ok(bytes) = content(handle, &mut advance).await else {
            return Err(Refusal(prose!["The browser could not read ", code(name), ". It may have changed or moved."]));
        };
        files.push(File::new(name, bytes));
    }
    Ok(files)
}

/// What the page keeps, to load again after a Cancel. The browser cannot read a file that has since been overwritten.
pub fn copies(handles: &Array, files: &[File]) -> Array {
    let copy = |file: &File| {
        web_sys::File::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(&file.bytes[..])), &file.name)
    };
    let is_small = files.iter().map(|file| file.bytes.len()).sum::<usize>() <= MOST_COPIED_BYTES;
    is_small
        .then(|| files.iter().map(copy).collect::<Result<Array, _>>().ok())
        .flatten()
        .unwrap_or_else(|| handles.clone())
}

/// Grows the module's memory at once. The allocator would grow it 64 kB at a time, which takes longer than reading.
fn reserve(bytes: usize) {
    let mut room = Vec::<u8>::new();
    if room.try_reserve(bytes).is_ok() {
        std::hint::black_box(room);
    }
}

async fn content(handle: &web_sys::File, advance: &mut dyn FnMut(usize)) -> Result<Vec<u8>, JsValue> {
    let size = handle.size() as usize;
    // Some browsers cannot read into a buffer of ours.
    let Some(reader) = (size > PIECE_BYTES).then(|| ReadableStreamByobReader::new(&handle.stream()).ok()).flatten()
    else {
        let bytes = Uint8Array::new(&JsFuture::from(handle.array_buffer()).await?).to_vec();
        advance(bytes.len());
        return Ok(bytes);
    };
    // Using one buffer over and over is about twice as fast as having the browser allocate each piece.
    let (mut bytes, mut filled, mut buffer) = (vec![0; size], 0, ArrayBuffer::new(PIECE_BYTES as u32));
    while filled < size {
        let read = JsFuture::from(reader.read_with_array_buffer_view(&Uint8Array::new(&buffer))).await?;
        let piece: Uint8Array = Reflect::get(&read, &"value".into())?.dyn_into()?;
        let length = piece.length() as usize;
        piece.copy_to(bytes.get_mut(filled..filled + length).filter(|_| length > 0).ok_or(read)?);
        filled += length;
        advance(length);
        buffer = piece.buffer();
    }
    Ok(bytes)
}
