/* exported decode, initMemory */
/* global trap, decodeInto */

/** A data segment. @param {number} length @param {string} text */
function decode(length, text) {
  var bytes = new Uint8Array(length);
  decodeInto(bytes, 0, text);
  return { items: bytes };
}

/** @param {Memory} memory @param {{ items: Uint8Array }} segment @param {number} to @param {number} from @param {number} count */
function initMemory(memory, segment, to, from, count) {
  from >>>= 0;
  count >>>= 0;
  if ((to >>> 0) + count > memory.size || from + count > segment.items.length) trap();
  if (count) memory.bytes.set(segment.items.subarray(from, from + count), to);
}
