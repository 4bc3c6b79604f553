import {render, serverUrl, sessionId, withQuery} from '../../shared/api.js';
import {pixelSize} from '../../element/canvas.js';
import {byId, fieldById, listen, make} from '../../shared/dom.js';
import {copyAndSay} from '../clipboard.js';
import {textsOf} from '../link.js';
import {report} from '../notices.js';

// A download that has begun no longer needs its URL, but nothing says when that is.
const KEEP_DOWNLOAD_MS = 60000;

/** @param {string} text */
const shellQuoted = (text) => `'${text.replace(/'/g, "'\\''")}'`;

/**
 * Takes the picture away, as a file or as the command that draws it.
 * @param {import('../../farframe-view.js').FarframeView} view
 */
export function wireExport(view) {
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
    const options = {...view.options, width: width.value, height: height.value};
    return {
      url: withQuery(serverUrl('v1/render'), textsOf({...options, ...isClear.checked && {background: 'transparent'}})),
      scene: view.snapshot(),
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

  form.onsubmit = async (event) => {
    event.preventDefault();
    save.disabled = true;
    await download().catch(report);
    save.disabled = false;
  };
  byId('copy-curl').onclick = () => form.reportValidity() && copyAndSay(curlCommand, 'Command copied');
}
