/* global root, about */
/* exported handOver */

/**
 * A script may arrive by element, importScripts, import(), require or a shell's load, and these
 * share only the global object. So while the loader waits for a script, it keeps a mailbox there,
 * under a key that names the package and the script.
 *
 * @param {Function} start what the loader calls to make an instance
 * @returns {boolean} whether a loader was waiting
 */
function handOver(start) {
  var mailbox = root[about.key];
  if (mailbox) mailbox.delivered.push(start);
  return !!mailbox;
}
