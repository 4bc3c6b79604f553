// The address says what is open: nothing, which is the list, or a subject and a view of it.
import {byId} from '../shared/dom.js';
import {difference} from '../shared/json-patch.js';
import {showLibrary} from './library.js';
import {linkTo, readLink} from './link.js';
import {clearNotices, report} from './notices.js';
import {Stage} from './stage.js';
import {findSubject, looseSubject} from './subjects.js';
import {acceptFiles} from './uploads.js';

const stage = new Stage(() => go({}));
let visits = 0;

/** @param {() => Promise<[Subject | null, SavedView]>} find */
async function visit(find) {
  const number = ++visits;
  clearNotices();
  try {
    const [subject, view] = await find();
    if (number !== visits) return;
    if (subject) {
      byId('library').hidden = true;
      stage.open(subject, view);
      return;
    }
  } catch (error) {
    if (number !== visits) return;
    report(error);
  }
  stage.close();
  showLibrary();
}

function followAddress() {
  visit(async () => {
    const {address, view} = readLink();
    return [await findSubject(address), view];
  });
}

/** @param {Record<string, string>} address */
function go(address) {
  history.pushState(null, '', linkTo(address).replace(/#$/, ''));
  followAddress();
}

acceptFiles((asset) => go({asset}), (name, scene) => {
  const subject = looseSubject(name);
  history.pushState(null, '', linkTo(subject.address));
  visit(async () => [subject, {edits: difference(subject.scene, scene)}]);
});
addEventListener('popstate', followAddress);
followAddress();
