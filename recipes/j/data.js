/* exported decodeInto */

/** Reads the encoding of `src/js/data.rs` into zeros. @param {Uint8Array} bytes @param {number} at @param {string} text */
function decodeInto(bytes, at, text) {
  for (var i = 0, length = text.length; i < length; i++, at++) {
    var code = text.charCodeAt(i);
    if (code < 123) bytes[at] = code;
    else if (code > 124) bytes[at] = text.charCodeAt(++i) + (code > 125 ? 179 : 88);
    else if (code > 123) at += text.charCodeAt(++i) - 35;
  }
}
