import {notify, report} from './notices.js';

/**
 * Plain http:// has no clipboard API, except on localhost.
 * @param {string} text
 */
export async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    document.addEventListener('copy', (event) => {
      event.clipboardData?.setData('text/plain', text);
      event.preventDefault();
    }, {once: true});
    if (!document.execCommand('copy')) throw new Error('The browser would not let this page use the clipboard.');
  }
}

/** @type {(makeText: () => string, done: string) => Promise<void>} */
export async function copyAndSay(makeText, done) {
  try {
    await copy(makeText());
    notify('done', done);
  } catch (error) {
    report(error);
  }
}
