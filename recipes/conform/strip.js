/* exported stripToEs5 */

/** Leaves a current Node with ES5, the first typed arrays, and what it has as a host. */
function stripToEs5(global) {
  'use strict';
  var remove = global.Reflect.deleteProperty;
  var TypedArray = Object.getPrototypeOf(Uint8Array);
  var numberTypes = ['Int8', 'Uint8', 'Int16', 'Uint16', 'Int32', 'Uint32', 'Float32', 'Float64'];
  var typedArrays = numberTypes.join('Array ') + 'Array';

  function keepOnly(object, names) {
    var kept = ('constructor prototype length name toString toLocaleString valueOf ' + names).split(' ');
    Object.getOwnPropertyNames(object).forEach(function (name) {
      if (kept.indexOf(name) < 0) remove(object, name);
    });
  }

  keepOnly(Object, 'getPrototypeOf getOwnPropertyDescriptor getOwnPropertyNames create defineProperty ' +
    'defineProperties seal freeze preventExtensions isSealed isFrozen isExtensible keys');
  keepOnly(Array, 'isArray');
  keepOnly(Array.prototype, 'concat join pop push reverse shift slice sort splice unshift indexOf lastIndexOf ' +
    'every some forEach map filter reduce reduceRight');
  keepOnly(String, 'fromCharCode');
  keepOnly(String.prototype, 'charAt charCodeAt concat indexOf lastIndexOf localeCompare match replace search ' +
    'slice split substr substring toLowerCase toLocaleLowerCase toUpperCase toLocaleUpperCase trim');
  keepOnly(Number, '');
  keepOnly(Math, 'abs acos asin atan atan2 ceil cos exp floor log max min pow random round sin sqrt tan');
  keepOnly(ArrayBuffer, '');
  keepOnly(ArrayBuffer.prototype, 'byteLength slice');
  keepOnly(DataView.prototype, 'buffer byteLength byteOffset get' + numberTypes.join(' get') + ' set' +
    numberTypes.join(' set'));
  keepOnly(TypedArray, '');
  keepOnly(TypedArray.prototype, 'buffer byteLength byteOffset set subarray');
  TypedArray.prototype.slice = TypedArray.prototype.subarray;
  keepOnly(global, 'eval parseInt parseFloat isNaN isFinite decodeURI decodeURIComponent encodeURI ' +
    'encodeURIComponent escape unescape Object Function Array String Boolean Number Date RegExp Error EvalError ' +
    'RangeError ReferenceError SyntaxError TypeError URIError Math JSON ArrayBuffer DataView Uint8ClampedArray ' +
    typedArrays + ' global Intl process Buffer console setTimeout clearTimeout setInterval clearInterval');
}
