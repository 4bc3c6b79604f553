// The address says what is open: nothing, which is the list, or a subject and a view of it.
import {byId} from './shared/dom.js';
import {difference} from './shared/json-patch.js';
import {showDeadEnd, showWait} from './app/guest.js';
import {showLibrary} from './app/library.js';
import {IS_GUEST_PAGE, linkTo, readLink} from './app/link.js';
import {clearNotices, report} from './app/notices.js';
import {Stage} from './app/stage.js';
import {findSubject, guestSubject, looseSubject} from './app/subjects.js';
import {acceptFiles} from './app/uploads.js';

const stage = new Stage(() => IS_GUEST_PAGE || go({}));
let visits = 0;

/** @param {() => Promise<[Subject | null, SavedView]>} find */
async function visit(find) {
  const number = ++visits;
  clearNotices();
  if (IS_GUEST_PAGE) showWait();
  try {
    const [subject, view] = await find();
    if (number !== visits) return;
    if (subject) {
      byId('library').hidden = byId('doorstep').hidden = true;
      stage.open(subject, view);
      return;
    }
  } catch (error) {
    if (number !== visits) return;
    (IS_GUEST_PAGE ? showDeadEnd : report)(error);
  }
  stage.close();
  if (!IS_GUEST_PAGE) showLibrary();
}

function followAddress() {
  visit(async () => {
    const {address, view} = readLink();
    return [await (IS_GUEST_PAGE ? guestSubject : findSubject)(address), view];
  });
}

/** @param {Record<string, string>} address */
function go(address) {
  history.pushState(null, '', linkTo(address).replace(/#$/, ''));
  followAddress();
}

/** @type {(name: string, scene: Scene) => void} */
function openScene(name, scene) {
  const subject = looseSubject(name);
  history.pushState(null, '', linkTo(subject.address));
  visit(async () => [subject, {edits: difference(subject.scene, scene)}]);
}

if (!IS_GUEST_PAGE) acceptFiles((asset) => go({asset}), openScene);
addEventListener('popstate', followAddress);
followAddress();
