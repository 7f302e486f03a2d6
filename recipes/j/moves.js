/* exported hasNativeBulk, moveBytes, repeatBytes */

// Long runs of bytes that are known to be in bounds.

/** Before V8 5.9 `copyWithin` and `fill` are loops in JS, or missing. RegExp's `dotAll` came just after. */
var hasNativeBulk = 'dotAll' in RegExp.prototype && 'copyWithin' in Uint8Array.prototype;

/** @param {Uint8Array} bytes @param {number} to @param {number} from @param {number} count */
function moveBytes(bytes, to, from, count) {
  if (hasNativeBulk) bytes.copyWithin(to, from, from + count);
  else bytes.set(bytes.subarray(from, from + count), to);
}

/** Fills `count` bytes with their first `done`. @param {Uint8Array} bytes @param {number} to @param {number} done @param {number} count */
function repeatBytes(bytes, to, done, count) {
  for (; done < count; done *= 2) moveBytes(bytes, to + done, to, Math.min(done, count - done));
}
