/* exported MANY_TURNS, copyTurns, fillTurns, joinTurns, lastCarry */
/* global hasNativeBulk, moveBytes, repeatBytes */

// Each function makes `turns` turns of a loop of `src/js/translate/bulk_loops.rs` at once, and gives
// that number. It gives 0, and does nothing, if the loop would trap or read what it wrote.

var MANY_TURNS = hasNativeBulk ? 6 : 100;
var carry = 0;

/** @param {Memory} memory @param {number} turns @param {number} to @param {number} from @param {number} size */
function copyTurns(memory, turns, to, from, size) {
  var count = turns * size;
  if ((to | from) < 0 || to + count > memory.size || from + count > (from < to ? to : memory.size)) return 0;
  moveBytes(memory.bytes, to, from, count);
  return turns;
}

/** @param {Memory} memory @param {number} turns @param {number} to @param {number} value @param {number} size */
function fillTurns(memory, turns, to, value, size) {
  var count = turns * size, bytes = memory.bytes;
  if (to < 0 || to + count > memory.size) return 0;
  if (hasNativeBulk && (size < 2 || value === ((value << 8) | (value >>> 24)))) {
    bytes.fill(value, to, to + count);
  } else {
    for (var done = 0; done < 64 && done < count; done++) bytes[to + done] = value >> (8 * (done % size));
    repeatBytes(bytes, to, done, count);
  }
  return turns;
}

/**
 * Each turn joins `first`, or the word that the last turn read, to the next word. That is a copy if
 * `first` is the word before `from`, and the shifts meet at a byte.
 * @param {Memory} memory @param {number} turns @param {number} to @param {number} from
 * @param {number} first @param {number} down @param {number} up
 */
function joinTurns(memory, turns, to, from, first, down, up) {
  var end = from + 4 * turns, data = memory.data;
  carry = first;
  if (from < 4 || end > memory.size || down & 7 || (down & 31) + (up & 31) !== 32) return 0;
  if (data.getInt32(from - 4, true) !== first || (to < end && to + 4 * turns > from - 4)) return 0;
  if (!copyTurns(memory, turns, to, from - ((up & 31) >> 3), 4)) return 0;
  carry = data.getInt32(end - 4, true);
  return turns;
}

/** The word that `joinTurns` would have read last. */
function lastCarry() {
  return carry;
}
