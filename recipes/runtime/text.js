// UTF-8, as the Encoding Standard defines it.

var $TextDecoder = $globalThis.TextDecoder || (function () {
  var CHUNK = 4096;

  function TextDecoder(label, options) {
    if (label !== undefined && !/^\s*(unicode-1-1-)?utf-?8\s*$/i.test(label)) {
      throw new RangeError('The "' + label + '" encoding is not supported');
    }
    this.encoding = 'utf-8';
    this.fatal = !!(options && options.fatal);
    this.ignoreBOM = !!(options && options.ignoreBOM);
    $hideAll(this, { _rest: null, _begun: false });
  }

  function bytesOf(input, rest) {
    var bytes = input instanceof Uint8Array ? input
      : input && input.buffer ? new Uint8Array(input.buffer, input.byteOffset, input.byteLength)
        : new Uint8Array(input || 0);
    if (!rest) return bytes;
    var joined = new Uint8Array(rest.length + bytes.length);
    joined.set(rest);
    joined.set(bytes, rest.length);
    return joined;
  }

  TextDecoder.prototype.decode = function (input, options) {
    var bytes = bytesOf(input, this._rest), end = bytes.length, streams = !!(options && options.stream);
    var begun = this._begun, text = '', units = [], count = 0, i = 0;
    this._rest = null;
    this._begun = false;
    while (i < end) {
      var point = bytes[i++];
      if (point >= 0x80) {
        // The range of the second byte rules out overlong forms, surrogates and points past U+10FFFF.
        var start = i - 1, missing = point < 0xc2 || point > 0xf4 ? -1 : point < 0xe0 ? 1 : point < 0xf0 ? 2 : 3;
        var lowest = point === 0xe0 ? 0xa0 : point === 0xf0 ? 0x90 : 0x80;
        var highest = point === 0xed ? 0x9f : point === 0xf4 ? 0x8f : 0xbf;
        point &= 0x3f >> missing;
        for (; missing > 0 && i < end && bytes[i] >= lowest && bytes[i] <= highest; missing--) {
          point = point << 6 | bytes[i++] & 0x3f;
          lowest = 0x80;
          highest = 0xbf;
        }
        if (missing > 0 && i === end && streams) {
          this._rest = [].slice.call(bytes, start);
          break;
        }
        if (missing) {
          if (this.fatal) throw new TypeError('The encoded data was not valid for encoding utf-8');
          point = 0xfffd;
        } else if (point > 0xffff) {
          units[count++] = 0xd7c0 + (point >> 10);
          point = 0xdc00 | point & 0x3ff;
        }
      }
      units[count++] = point;
      if (count >= CHUNK) {
        units.length = count;
        text += String.fromCharCode.apply(null, units);
        count = 0;
      }
    }
    if (units.length > count) units.length = count;
    text += String.fromCharCode.apply(null, units);
    this._begun = streams && (begun || text !== '');
    return !this.ignoreBOM && !begun && text.charCodeAt(0) === 0xfeff ? text.slice(1) : text;
  };
  return TextDecoder;
})();

/** Writes as much of `text` as fits in `bytes`. A lone surrogate becomes U+FFFD. */
function $encodeInto(text, bytes) {
  var length = text.length, room = bytes.length, read = 0, at = 0;
  for (; read < length && at < room; read++) {
    var point = text.charCodeAt(read);
    if (point < 0x80) {
      bytes[at++] = point;
      continue;
    }
    if (point >> 11 === 0x1b) {
      var next = read + 1 < length ? text.charCodeAt(read + 1) : 0;
      point = point < 0xdc00 && next >> 10 === 0x37 ? (point - 0xd7c0 << 10) + (next & 0x3ff) : 0xfffd;
    }
    if (at + (point < 0x800 ? 2 : point < 0x10000 ? 3 : 4) > room) break;
    if (point < 0x800) {
      bytes[at++] = 0xc0 | point >> 6;
    } else {
      if (point < 0x10000) {
        bytes[at++] = 0xe0 | point >> 12;
      } else {
        bytes[at++] = 0xf0 | point >> 18;
        bytes[at++] = 0x80 | point >> 12 & 0x3f;
        read++;
      }
      bytes[at++] = 0x80 | point >> 6 & 0x3f;
    }
    bytes[at++] = 0x80 | point & 0x3f;
  }
  return { read: read, written: at };
}

function $utf8Length(text) {
  for (var length = text.length, size = length, i = 0; i < length; i++) {
    var unit = text.charCodeAt(i);
    if (unit < 0x80) continue;
    size += unit < 0x800 ? 1 : 2;
    if (unit >> 10 === 0x36 && i + 1 < length && text.charCodeAt(i + 1) >> 10 === 0x37) i++;
  }
  return size;
}

var $TextEncoder = $globalThis.TextEncoder || (function () {
  function TextEncoder() {
    this.encoding = 'utf-8';
  }
  TextEncoder.prototype.encode = function (input) {
    var text = input === undefined ? '' : String(input), bytes = new Uint8Array($utf8Length(text));
    $encodeInto(text, bytes);
    return bytes;
  };
  TextEncoder.prototype.encodeInto = function (input, bytes) {
    return $encodeInto(String(input), bytes);
  };
  return TextEncoder;
})();

/** Old glue for Node writes strings through a Buffer over the memory. */
function $memoryBuffer(buffer) {
  return {
    buffer: buffer,
    write: function (text, start, length) {
      return $encodeInto(text, new Uint8Array(buffer, start, length)).written;
    }
  };
}

function $Buffer$byteLength(value, encoding) {
  return typeof value === 'string' && !encoding ? $utf8Length(value) : $globalThis.Buffer.byteLength(value, encoding);
}
