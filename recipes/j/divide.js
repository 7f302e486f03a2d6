/* exported divideSigned, divideUnsigned, remainderSigned, remainderUnsigned, divisionHigh */
/* global imul, trap */

// 64-bit division. Each function returns the low word, and `divisionHigh` then gives the high one.

var TWO_TO_32 = 4294967296;
var lastHigh = 0;

function divisionHigh() {
  return lastHigh;
}

/**
 * Unsigned division through doubles.
 * @param {number} low @param {number} high @param {number} byLow @param {number} byHigh
 * @param {boolean} wantsRemainder
 */
function divideLong(low, high, byLow, byHigh, wantsRemainder) {
  var divisor = (byHigh >>> 0) * TWO_TO_32 + (byLow >>> 0), quotientLow = 0, quotientHigh = 0;
  if (divisor === 0) trap(wantsRemainder ? 2 : 1);
  if (byHigh === 0 && high !== 0) {
    quotientHigh = ((high >>> 0) / divisor) | 0;
    high = (high - imul(quotientHigh, byLow)) | 0;
  }
  // The rest of the quotient fits a word. This estimate of it is right or one too small.
  var step = Math.floor(((high >>> 0) * TWO_TO_32 + (low >>> 0)) / divisor - 0.001);
  if (step > 0) {
    quotientLow = step | 0;
    var productLow = imul(quotientLow, byLow);
    var productHigh = ((step * (byLow >>> 0) - (productLow >>> 0)) / TWO_TO_32 + 0.5) | 0;
    high = (high - productHigh - imul(quotientLow, byHigh) - (low >>> 0 < productLow >>> 0 ? 1 : 0)) | 0;
    low = (low - productLow) | 0;
  }
  if (high === byHigh ? low >>> 0 >= byLow >>> 0 : high >>> 0 > byHigh >>> 0) {
    quotientLow = (quotientLow + 1) | 0;
    high = (high - byHigh - (low >>> 0 < byLow >>> 0 ? 1 : 0)) | 0;
    low = (low - byLow) | 0;
  }
  lastHigh = wantsRemainder ? high : quotientHigh;
  return wantsRemainder ? low : quotientLow;
}

/** @typedef {(low: number, high: number, byLow: number, byHigh: number) => number} Division */

/** @type {Division} */
function divideUnsigned(low, high, byLow, byHigh) {
  return divideLong(low, high, byLow, byHigh, false);
}

/** @type {Division} */
function remainderUnsigned(low, high, byLow, byHigh) {
  return divideLong(low, high, byLow, byHigh, true);
}

/**
 * @param {number} low @param {number} high @param {number} byLow @param {number} byHigh
 * @param {boolean} wantsRemainder
 */
function divideMagnitudes(low, high, byLow, byHigh, wantsRemainder) {
  var isNegative = (wantsRemainder ? high : high ^ byHigh) < 0;
  if (high < 0) {
    low = (0 - low) | 0;
    high = (~high + (low ? 0 : 1)) | 0;
  }
  if (byHigh < 0) {
    byLow = (0 - byLow) | 0;
    byHigh = (~byHigh + (byLow ? 0 : 1)) | 0;
  }
  low = divideLong(low, high, byLow, byHigh, wantsRemainder);
  if (!isNegative) return lastHigh < 0 ? trap(3) : low;
  lastHigh = (~lastHigh + (low ? 0 : 1)) | 0;
  return (0 - low) | 0;
}

/** @type {Division} */
function divideSigned(low, high, byLow, byHigh) {
  return divideMagnitudes(low, high, byLow, byHigh, false);
}

/** @type {Division} */
function remainderSigned(low, high, byLow, byHigh) {
  return divideMagnitudes(low, high, byLow, byHigh, true);
}
