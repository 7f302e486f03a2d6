// 64-bit integers in memory. Safari 14 has BigInt, but neither its arrays nor its DataView methods.

function $store64(view, offset, value, littleEndian) {
  var low = value, high;
  if ($hasBigInt) {
    low = Number($globalThis.BigInt.asUintN(32, value));
    high = Number($globalThis.BigInt.asUintN(64, value) >> $globalThis.BigInt(32));
  } else {
    high = Math.floor($wideOperand(value) / 0x100000000);
  }
  view.setInt32(offset + 4, littleEndian ? high | 0 : low | 0, littleEndian);
  view.setInt32(offset, littleEndian ? low | 0 : high | 0, littleEndian);
}

function $load64(view, offset, signed, littleEndian) {
  var low = view.getUint32(littleEndian ? offset : offset + 4, littleEndian);
  var high = view[signed ? 'getInt32' : 'getUint32'](littleEndian ? offset + 4 : offset, littleEndian);
  if (!$hasBigInt) return $exactSum(high * 0x100000000, low);
  return $globalThis.BigInt(high) << $globalThis.BigInt(32) | $globalThis.BigInt(low);
}

function $viewMethod(name, method) {
  return function (target) {
    if (!(target instanceof DataView) || $hasBigInt && target[name]) return target;
    var stand = {};
    stand[name] = method.bind(null, target);
    return stand;
  };
}

var $$setBigInt64 = $viewMethod('setBigInt64', $store64);

var $$setBigUint64 = $viewMethod('setBigUint64', $store64);

var $$getBigInt64 = $viewMethod('getBigInt64', function (view, offset, littleEndian) {
  return $load64(view, offset, true, littleEndian);
});

var $$getBigUint64 = $viewMethod('getBigUint64', function (view, offset, littleEndian) {
  return $load64(view, offset, false, littleEndian);
});

/** A view whose elements are accessors on its prototype. A copy made by `slice` is a plain array. */
function $wideArray(signed) {
  var PAGE = 0x10000, indexed = 0;

  function defineElement(index) {
    Object.defineProperty(WideArray.prototype, index, {
      get: function () { return index < this.length ? $load64(this._view, 8 * index, signed, true) : undefined; },
      set: function (value) { if (index < this.length) $store64(this._view, 8 * index, value, true); }
    });
  }

  function WideArray(source, start, length) {
    var isView = source instanceof ArrayBuffer, isList = !isView && $isObject(source);
    var buffer = isView ? source : new ArrayBuffer(8 * (isList ? source.length : source || 0));
    var offset = isView && start || 0, count = isView && length !== undefined ? length : (buffer.byteLength - offset) / 8;
    var view = new DataView(buffer, offset, 8 * count);
    $hideAll(this, { buffer: buffer, byteOffset: offset, length: count, _view: view });
    // Glue uses its view of the whole memory only through `set` and `subarray`.
    var isMemory = isView && start === undefined && buffer.byteLength % PAGE === 0;
    while (!isMemory && indexed < count) defineElement(indexed++);
    if (isList) /** @type {any} */ (this).set(source);
  }

  // Glue learns from a length of 0 that the memory has grown.
  Object.defineProperty(WideArray.prototype, 'byteLength', {
    get: /** @this {any} */ function () { return this.buffer.byteLength && 8 * this.length; }
  });
  $hideAll(WideArray.prototype, {
    set: function (values, start) {
      var list = [].slice.call(values);
      for (var i = 0; i < list.length; i++) $store64(this._view, 8 * ((start || 0) + i), list[i], true);
    },
    subarray: function (start, end) {
      start = $position(start, this.length, 0);
      var count = Math.max($position(end, this.length, this.length) - start, 0);
      return new WideArray(this.buffer, this.byteOffset + 8 * start, count);
    },
    slice: function (start, end) {
      var list = [];
      end = $position(end, this.length, this.length);
      for (var i = $position(start, this.length, 0); i < end; i++) list.push($load64(this._view, 8 * i, signed, true));
      return list;
    }
  });
  return WideArray;
}

var $BigInt64Array = $hasBigInt && $globalThis.BigInt64Array || $wideArray(true);

var $BigUint64Array = $hasBigInt && $globalThis.BigUint64Array || $wideArray(false);
