// What must hold of the graph when a plan opens, or when a change is chosen.

/** Sentences about each card that is out of sight or covered, and each label that is too small or is cut off. */
export function flaws(page) {
  return page.evaluate(() => {
    const box = (element) => element.getBoundingClientRect();
    const meet = (a, b) => a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 1 && b.top < a.bottom - 1;
    const canvas = box(document.querySelector(".canvas"));
    const [right, bottom] = [Math.min(canvas.right, innerWidth), Math.min(canvas.bottom, innerHeight)];
    const cards = [...document.querySelectorAll(".card")];
    const controls = [...document.querySelectorAll(".tabs, .switches > *, .legend, .zoom-buttons, .minimap, .panel")];
    const found = cards.length > 0 ? [] : ["there is no card"];
    for (const [position, card] of cards.entries()) {
      const [at, name] = [box(card), card.dataset.address];
      if (at.left < canvas.left || at.top < canvas.top || at.right > right || at.bottom > bottom) {
        found.push(`${name} is out of sight`);
      }
      for (const other of [...cards.slice(position + 1), ...controls].filter((other) => meet(at, box(other)))) {
        found.push(`${name} overlaps ${other.dataset.address ?? other.className}`);
      }
    }
    const zoom = new DOMMatrix(getComputedStyle(document.querySelector(".zoom")).transform).a;
    for (const label of document.querySelectorAll(".zoom :is(span, strong, code), .legend li")) {
      const size = parseFloat(getComputedStyle(label).fontSize) * (label.closest(".zoom") ? zoom : 1);
      if (label.textContent && size < 11) found.push(`"${label.textContent}" has ${size} pixels`);
      if (label.matches("strong, .wording, .row > code") && label.scrollWidth > label.clientWidth) {
        found.push(`"${label.textContent}" is cut off`);
      }
    }
    return found;
  });
}
