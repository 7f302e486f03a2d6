/* exported imul */

/** Safari 7's own is wrong for large operands. @type {(a: number, b: number) => number} */
var imul = Math.imul && Math.imul(4294967295, 5) === -5 ? Math.imul : function (a, b) {
  b |= 0;
  return ((a & 65535) * b + ((a >> 16) * b << 16)) | 0;
};
