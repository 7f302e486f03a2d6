/* exported decode, writeData, initMemory */
/* global trap */

/** Reads the encoding of `src/js/data.rs`. @param {Uint8Array} bytes @param {number} at @param {string} text */
function decodeInto(bytes, at, text) {
  for (var i = 0, length = text.length; i < length; i++) {
    var code = text.charCodeAt(i);
    if (code === 96) {
      code = 0;
    } else if (code === 94 || code === 124 || code === 126) {
      var digit = text.charCodeAt(++i);
      digit -= digit > 92 ? 36 : 35;
      if (code === 124) while (--digit) bytes[at++] = 0;
      code = code === 94 ? digit + 204 : code === 124 ? 0 : digit < 85 ? digit + 124 : digit + 9;
    }
    bytes[at++] = code;
  }
}

/** A passive segment. @param {number} length @param {string} text */
function decode(length, text) {
  var bytes = new Uint8Array(length);
  decodeInto(bytes, 0, text);
  return { items: bytes };
}

/** @param {Memory} memory @param {number} offset @param {number} length @param {string} text */
function writeData(memory, offset, length, text) {
  if ((offset >>> 0) + length > memory.size) trap();
  decodeInto(memory.bytes, offset, text);
}

/** @param {Memory} memory @param {{ items: Uint8Array }} segment @param {number} to @param {number} from @param {number} count */
function initMemory(memory, segment, to, from, count) {
  from >>>= 0;
  count >>>= 0;
  if ((to >>> 0) + count > memory.size || from + count > segment.items.length) trap();
  if (count) memory.bytes.set(segment.items.subarray(from, from + count), to);
}
