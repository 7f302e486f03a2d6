/* exported verify */

/**
 * Throws if an access that has no test of its own is misaligned or out of bounds.
 * @param {Memory} memory @param {number} base @param {number} offset @param {number} size
 * @param {number} alignment @param {number | object} guard an object is a detour, which tests each access
 */
function verify(memory, base, offset, size, alignment, guard) {
  var address = (base >>> 0) + offset;
  if (typeof guard === 'number' && (address % alignment || address + size > memory.size)) {
    throw new Error('reach: a removed guard would have fired on ' + size + ' bytes at ' + address);
  }
}
