/* exported copier, filler, copyBetweenMemories */
/* global trap, hasNativeBulk, moveBytes, repeatBytes */

/** Below this many bytes a loop beats the call. */
var SHORT_RUN = hasNativeBulk ? 12 : 400;

/** The `memory.copy` of one memory. @param {Memory} memory */
function copier(memory) {
  /** @type {Uint8Array} */
  var bytes;
  /** @type {Int32Array} */
  var words;
  var size = 0;
  memory.watch(function () {
    size = memory.size;
    bytes = memory.bytes;
    words = new Int32Array(memory.store);
  });
  /** @param {number} to @param {number} from @param {number} count */
  return function (to, from, count) {
    if ((to | from | count) < 0 || count > size - to || count > size - from) {
      if (count || to >>> 0 > size || from >>> 0 > size) trap();
    }
    var b = bytes, w = words, done = 0;
    if (count > SHORT_RUN) {
      moveBytes(b, to, from, count);
    } else if (to > from && to - from < count) {
      while (count-- > 0) b[to + count] = b[from + count];
    } else {
      if (((to | from) & 3) === 0) for (; done + 3 < count; done += 4) w[(to + done) >> 2] = w[(from + done) >> 2];
      for (; done < count; done++) b[to + done] = b[from + done];
    }
  };
}

/** The `memory.fill` of one memory. @param {Memory} memory */
function filler(memory) {
  /** @param {number} to @param {number} value @param {number} count */
  return function (to, value, count) {
    to >>>= 0;
    var bytes = memory.bytes, end = to + (count >>> 0);
    if (end > memory.size) trap();
    if (hasNativeBulk && count > SHORT_RUN) {
      bytes.fill(value, to, end);
      return;
    }
    for (var done = 0; done < count && done < SHORT_RUN; done++) bytes[to + done] = value;
    if (done < count) repeatBytes(bytes, to, done, count);
  };
}

/** @param {Memory} target @param {Memory} source @param {number} to @param {number} from @param {number} count */
function copyBetweenMemories(target, source, to, from, count) {
  to >>>= 0;
  from >>>= 0;
  count >>>= 0;
  if (to + count > target.size || from + count > source.size) trap();
  target.bytes.set(source.bytes.subarray(from, from + count), to);
}
