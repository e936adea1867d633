/**
 * Writing the same text again would drop a selection, and make a screen reader repeat a status.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}
