import {render, serverUrl, sessionId, withQuery} from '../shared/api.js';
import {pixelSize} from '../element/canvas.js';
import {byId, fieldById, listen, make} from '../shared/dom.js';
import {notify, report} from './notices.js';

// A download that has begun no longer needs its URL, but nothing says when that is.
const KEEP_DOWNLOAD_MS = 60000;

/** @param {string} text */
const shellQuoted = (text) => `'${text.replace(/'/g, "'\\''")}'`;

/**
 * Plain http:// has no clipboard API, except on localhost.
 * @param {string} text
 */
async function copy(text) {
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

/**
 * @param {import('../farframe-view.js').FarframeView} view
 * @param {() => string} currentLink
 */
export function wireSharing(view, currentLink) {
  const [width, height, isClear, save] = ['save-width', 'save-height', 'save-clear', 'save'].map(fieldById);
  const form = /** @type {HTMLFormElement} */ (byId('save-form'));

  // The size follows the window's until one is typed.
  listen(view, 'statechange', () => {
    const size = pixelSize(view);
    width.defaultValue = `${size.width}`;
    height.defaultValue = `${size.height}`;
  });

  function picture() {
    const stem = `${byId('title').textContent}`.replace(/\.\w+$/, '').replace(/[^\p{L}\p{N}]+/gu, '-');
    return {
      url: withQuery(serverUrl('v1/render'), {width: width.valueAsNumber, height: height.valueAsNumber}),
      scene: {...view.snapshot(), ...isClear.checked && {background: 'transparent'}},
      name: `${stem.replace(/^-|-$/g, '') || 'view'}.png`,
    };
  }

  async function download() {
    const {url, scene, name} = picture();
    const href = URL.createObjectURL(await render(url, scene));
    make('a', {href, download: name}).click();
    setTimeout(() => URL.revokeObjectURL(href), KEEP_DOWNLOAD_MS);
  }

  function curlCommand() {
    const {url, scene, name} = picture();
    // The token goes through a here-document too, since ps would show an argument.
    const [flag, header] = sessionId()
      ? [' -H @/dev/fd/3 3<<TOKEN', 'Authorization: Bearer $FARFRAME_TOKEN\nTOKEN\n'] : ['', ''];
    // The JSON is one line, so nothing in it can end the quoted here-document.
    return `curl --fail-with-body --data-binary @- ${shellQuoted(url.href)} -o ${shellQuoted(name)}${flag} ` +
      `<<'SCENE'\n${header}${JSON.stringify(scene)}\nSCENE\n`;
  }

  /** @type {(makeText: () => string, done: string) => Promise<void>} */
  const copyAndSay = async (makeText, done) => copy(makeText()).then(() => notify('done', done));

  form.onsubmit = async (event) => {
    event.preventDefault();
    save.disabled = true;
    await download().catch(report);
    save.disabled = false;
  };
  byId('copy-link').onclick = () => copyAndSay(currentLink, 'Link copied').catch(report);
  byId('copy-curl').onclick = () => form.reportValidity() && copyAndSay(curlCommand, 'Command copied').catch(report);
}
