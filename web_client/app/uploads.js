import {Refusal, upload} from '../shared/api.js';
import {byId, dialogById, fieldById} from '../shared/dom.js';
import {clearNotices, report} from './notices.js';
import {inBytes} from './words.js';

// A browser parses a scene of this size at once. A larger one is stored like a model.
const LARGEST_LOOSE_SCENE = 32 * 1024 * 1024;

/** @type {(entry: FileSystemEntry) => Promise<[string, File][]>} */
async function filesUnder(entry) {
  if (entry.isFile) {
    const file = await new Promise((done, fail) => /** @type {FileSystemFileEntry} */ (entry).file(done, fail));
    return [[entry.fullPath.slice(1), file]];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const entries = [];
  // A folder is read a hundred entries at a time.
  for (let batch; (batch = await new Promise((done, fail) => reader.readEntries(done, fail))).length;) {
    entries.push(...batch);
  }
  return (await Promise.all(entries.map(filesUnder))).flat();
}

/** @type {(files: FileList | null) => [string, File][]} */
const byPath = (files) => Array.from(files ?? [], (file) => [file.webkitRelativePath || file.name, file]);

/** @param {DataTransfer} transfer */
async function droppedFiles(transfer) {
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  return entries.length ? (await Promise.all(entries.map(filesUnder))).flat() : byPath(transfer.files);
}

/**
 * The folder's name, or else that of the file most likely to be the model.
 * @param {string[]} paths
 */
function nameOf(paths) {
  const companion = /\.(png|jpe?g|webp|tga|bmp|tiff?|exr|hdr|mtl|bin|txt|md)$/i;
  return (paths.find((path) => !companion.test(path)) ?? paths[0]).split('/')[0];
}

/**
 * A scene is opened as it stands, so that its mistakes can be mended in the editor.
 * @param {File} file
 */
async function sceneIn(file) {
  if (!/\.json$/i.test(file.name) || file.size > LARGEST_LOOSE_SCENE) return null;
  const json = await new Response(file).json().catch(() => null);
  const isGltf = json?.asset;
  return json?.nodes && !isGltf ? json : null;
}

/**
 * Uploads behind a dialog that shows the progress.
 * @param {Map<string, File>} files
 * @param {string} name
 * @returns {Promise<Facts | null>} null if it was cancelled
 */
async function store(files, name) {
  const dialog = dialogById('upload'), bar = byId('upload-progress'), cancel = new AbortController();
  const total = [...files.values()].reduce((sum, file) => sum + file.size, 0);
  /** @param {number} share */
  const show = (share) => {
    if (share < 1) bar.setAttribute('value', `${share}`);
    else bar.removeAttribute('value');
    byId('upload-step').textContent = share < 1 ? `${inBytes(share * total)} of ${inBytes(total)}` : 'Reading it…';
  };
  byId('upload-name').textContent = name;
  show(0);
  dialog.onclose = () => dialog.open || cancel.abort();
  dialog.showModal();
  try {
    return await upload(files, name, show, cancel.signal);
  } catch (error) {
    if (cancel.signal.aborted) return null;
    throw error;
  } finally {
    dialog.close();
  }
}

/**
 * Takes files that are dropped anywhere on the page, or chosen.
 * @param {(id: string) => void} openAsset
 * @param {(name: string, scene: Scene) => void} openScene
 */
export function acceptFiles(openAsset, openScene) {
  /** @param {[string, File][]} found */
  async function take(found) {
    const files = new Map(found.filter(([path]) => !/(^|\/)(\.DS_Store$|\.git\/)/.test(path)));
    if (dialogById('upload').open) return;
    if (!files.size) throw new Refusal({code: 'empty_model', detail: 'That folder has no files in it.'});
    clearNotices();
    const name = nameOf([...files.keys()]);
    const scene = files.size === 1 && await sceneIn([...files.values()][0]);
    const facts = !scene && await store(files, name);
    if (scene) openScene(name, scene);
    if (facts) openAsset(facts.id);
  }

  for (const id of ['files', 'folder']) {
    const input = fieldById(id);
    byId(`choose-${id}`).onclick = () => input.click();
    input.onchange = () => {
      if (input.files?.length) take(byPath(input.files)).catch(report);
      input.value = '';
    };
  }

  const veil = byId('drop-veil');
  addEventListener('dragover', (event) => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    veil.hidden = false;
  });
  addEventListener('dragleave', () => {
    veil.hidden = true;
  });
  addEventListener('drop', (event) => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    veil.hidden = true;
    droppedFiles(event.dataTransfer).then(take).catch(report);
  });
}
