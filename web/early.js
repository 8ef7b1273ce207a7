// Until the viewer has started, keeps what is dropped, pasted or picked. No file is read: each act is played again
// once the network is locked and the viewer listens.
{
  /** @type {(() => void)[]} */
  const kept = [];
  const waiting = new AbortController();

  /** @param {() => void} replay */
  const keep = (replay) => {
    // A picker can still be open when the viewer starts.
    if (waiting.signal.aborted) return replay();
    kept.push(replay);
    const status = document.querySelector(".starting [role=status]");
    if (status) status.textContent = "Kept, unread. It opens as soon as the network is locked.";
  };

  /**
   * The browser empties a transfer when its event ends, so the replayed event carries a stand-in.
   * @param {string} type
   * @param {object} standIn
   */
  const keepEvent = (type, standIn) => keep(() => document.dispatchEvent(Object.assign(new Event(type), standIn)));

  /** @param {string} id of the viewer's own picker */
  const pick = (id) => {
    const options = { type: "file", hidden: true, multiple: true, webkitdirectory: id === "pick-folder" };
    const input = document.body.appendChild(Object.assign(document.createElement("input"), options));
    input.onchange = () =>
      keep(() => {
        const picker = /** @type {HTMLInputElement} */ (document.getElementById(id));
        picker.files = input.files;
        picker.dispatchEvent(new Event("change", { bubbles: true }));
      });
    input.click();
  };

  /**
   * @template {keyof DocumentEventMap} Type
   * @param {Type} type
   * @param {(event: DocumentEventMap[Type]) => void} handle
   */
  const on = (type, handle) => document.addEventListener(type, handle, { signal: waiting.signal });

  on("dragover", (event) => {
    if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
  });
  on("drop", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    const items = Array.from(event.dataTransfer.items, (item) => {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
      return { webkitGetAsEntry: () => entry, getAsFile: () => file };
    });
    keepEvent("drop", { dataTransfer: { types: ["Files"], items } });
  });
  on("paste", ({ clipboardData }) => {
    const [text, files] = [clipboardData?.getData("text/plain"), Array.from(clipboardData?.files ?? [])];
    if (text || files.length > 0) keepEvent("paste", { clipboardData: { getData: () => text, files } });
  });
  on("click", ({ target }) => {
    if (target instanceof HTMLElement && target.dataset.picker) pick(target.dataset.picker);
  });

  document.addEventListener("whyplan:ready", () => {
    waiting.abort();
    for (const replay of kept.splice(0)) replay();
  });
}
