// The workloads of the package of record. Each hash, key and signature in an `expect`, and
// fixtures/receipt.bin, comes from OpenSSL; the integers were worked out with BigInt.
(function () {
  'use strict';

  var PUBLIC_KEY = '03a107bff3ce10be1d70dd18e74bc09967e4d6309ba50d5f1ddc8664125531b8';
  var RECEIPT = 'tests/workloads/fixtures/receipt.bin';
  var ABC = 'ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad';

  function bytes(length, at) {
    var out = new Uint8Array(length);
    for (var i = 0; i < length; i++) out[i] = at(i);
    return out;
  }
  function pattern(length) { return bytes(length, function (i) { return i % 251; }); }
  function ascii(text) { return bytes(text.length, function (i) { return text.charCodeAt(i); }); }
  function unhex(text) { return bytes(text.length / 2, function (i) { return parseInt(text.substr(2 * i, 2), 16); }); }
  function hex(array) {
    return [].map.call(array, function (byte) { return (256 + byte).toString(16).slice(1); }).join('');
  }
  function big(n) { return typeof BigInt === 'function' ? BigInt(n) : n; }
  function thrown(action) {
    try { action(); } catch (error) { return error; }
    throw new Error('expected an exception');
  }

  workload('receipt', { profile: 'receipt', needs: ['verify_receipt'], expect: '1767225600123' }, function (api) {
    return String(api.verify_receipt(unhex(PUBLIC_KEY), ascii('entry 6'), fixture(RECEIPT)));
  });

  workload('bad-receipts', { profile: 'receipt', needs: ['verify_receipt'], expect: [
    'the receipt does not cover this entry', 'the receipt is truncated', 'not an Ed25519 public key'
  ] }, function (api) {
    var key = unhex(PUBLIC_KEY), receipt = fixture(RECEIPT);
    return [
      [key, ascii('entry 7'), receipt],
      [key, ascii('entry 6'), receipt.subarray(0, receipt.length - 1)],
      [key.subarray(1), ascii('entry 6'), receipt]
    ].map(function (args) {
      return thrown(function () { api.verify_receipt(args[0], args[1], args[2]); }).message;
    });
  });

  workload('signature', { profile: 'verify', needs: ['verify_signature'], expect: [true, false] }, function (api) {
    var signature = unhex('cc46d62d3754f41754b27b6ea2cb2c272bafa7a5a1f6062bd060f414e50caaea' +
      'c2da66ad39cef4424a90236ea907b7d8057e3443dc5abfc9986967ee7213a407');
    return ['abc', 'abd'].map(function (text) { return api.verify_signature(unhex(PUBLIC_KEY), ascii(text), signature); });
  });

  workload('digests', { profile: 'verify', needs: ['digest', 'Algorithm'], expect: [
    '4e4c294b331f7a2099a379bec34b9f9fc03dc46ab465d998f4d683da53487e6d',
    '5096498d96f50f9a137c4db5b8b0cd38383ad55350fb5a98805fedc31fa1262f' +
      '1f0cf4d6f12d7ecd8dedd933a4c9126344fe22e937a8ad35fdeae1e876ae698b',
    '48e66a01861d0eadaacdb7a6ae7db6b9ac79242ecced4154a9fbb33c4e3cc571'
  ] }, function (api) {
    return ['Sha256', 'Sha512', 'Sha3'].map(function (name) { return hex(api.digest(api.Algorithm[name], pattern(1000))); });
  });

  // A lone surrogate crosses as U+FFFD.
  workload('text', { profile: 'verify', needs: ['digest_text'], expect:
    '93b58d6fde1b620e8c8587c9e8bcfc51061cb479aeec337249a83c982bbf121e'
  }, function (api) {
    return api.digest_text('caf\u00e9 \u2028 \ud83d\udd11 \ud83d');
  });

  workload('hasher', { profile: 'verify', needs: ['Hasher'], expect: ['3', ABC, 'null pointer passed to rust'] }, function (api) {
    var hasher = new api.Hasher();
    hasher.update(ascii('a'));
    hasher.update(ascii('bc'));
    return [String(hasher.length), hex(hasher.finish()), thrown(function () { hasher.update(ascii('late')); }).message];
  });

  workload('grow', { profile: 'verify', needs: ['digest', 'Algorithm'], timed: true, expect: [
    ABC, 'e24bc62381f1224fbbb74688663f8f9743b9680b193edd666835e97b06e730eb'
  ] }, function (api) {
    var held = api.digest(api.Algorithm.Sha256, ascii('abc')), large = api.digest(api.Algorithm.Sha256, pattern(200000));
    return [hex(held), hex(large)];
  });

  workload('wide-integers', { profile: 'verify_decode', needs: ['decode_u128', 'decode_i64'], expect: [
    '624485', '9007199254740991', '-1', '4294967296', '-4503599627370496'
  ] }, function (api) {
    return [api.decode_u128(unhex('e58e26')), api.decode_u128(unhex('ffffffffffffff0f')), api.decode_i64(unhex('01')),
      api.decode_i64(unhex('8080808020')), api.decode_i64(unhex('ffffffffffffff0f'))].map(String);
  });

  // With BigInt the value is exact. Without it, it must be refused rather than rounded.
  workload('beyond-a-number', { profile: 'verify_decode', needs: ['decode_u128', 'decode_i64'], expect: [true, true] }, function (api) {
    return [
      ['decode_u128', 'ffffffffffffffffffffffffffffffffffff03', '340282366920938463463374607431768211455'],
      ['decode_i64', '8280808080808020', '9007199254740993']
    ].map(function (test) {
      function decode() { return api[test[0]](unhex(test[1])); }
      return typeof BigInt === 'function' ? String(decode()) === test[2] : thrown(decode) instanceof RangeError;
    });
  });

  workload('callback', { profile: 'verify_decode', needs: ['decode_each'], expect: [
    ['0:1', '1:300', '2:18446744073709551616'], 6148914691236517000, true, 'the integer is cut short'
  ] }, function (api) {
    var seen = [], mine = new Error('stop');
    var mean = api.decode_each(unhex('01ac0280808080808080808002'), function (text, index) { seen.push(index + ':' + text); });
    return [seen, mean, thrown(function () { api.decode_each(unhex('01'), function () { throw mine; }); }) === mine,
      thrown(function () { api.decode_each(unhex('80'), function () {}); }).message];
  });

  workload('ledger', { needs: ['Ledger'], expect: [
    PUBLIC_KEY, '32922087074b42fbbf3a3a36723ab27825fd9badb1e29bddebc3fea83e9ec04d', true, 'no entry 11 in a ledger of 11'
  ] }, function (api) {
    var ledger = new api.Ledger(pattern(32));
    for (var i = 0; i < 11; i++) ledger.append(ascii('entry ' + i));
    var result = [hex(ledger.public_key()), hex(ledger.root()), hex(ledger.receipt(6, big(1767225600123))) === hex(fixture(RECEIPT)),
      thrown(function () { ledger.receipt(11, big(0)); }).message];
    ledger.free();
    return result;
  });

  workload('arithmetic', { needs: ['mul_div', 'saturate'], expect: [
    '5070602400912917', [2147483647, -2147483648, 0, -1]
  ] }, function (api) {
    return [String(api.mul_div(big(9007199254740991), big(4503599627370497), big(8000000000000001))),
      [1e10, -Infinity, NaN, -1.9].map(function (value) { return api.saturate(value); })];
  });

  workload('async', { needs: ['digest_later'], expect: [ABC, 'refused'] }, function (api) {
    var late = { then: function (resolve) { setTimeout(function () { resolve(ascii('abc')); }, 1); } };
    return api.digest_later(late).then(function (digest) {
      return api.digest_later({ then: function (resolve, reject) { reject('refused'); } }).then(null, function (reason) {
        return [hex(digest), reason];
      });
    });
  });

  // The engine words a trap's message, so it is not kept.
  workload('trap', { needs: ['mul_div'], expect: true }, function (api) {
    return thrown(function () { api.mul_div(big(1), big(1), big(0)); }) instanceof Error;
  });
})();
