import { toast } from './toast.js';

/** @param {string} text */
export async function copyText(text) {
  try {
    await navigator.clipboard.writeText(text);
    toast('Copied.');
  } catch {
    toast('The browser allows copying only on HTTPS or on this machine. Select the text and copy it yourself.', {
      tone: 'warn',
    });
  }
}
