(function () {
  'use strict';

  function bytes(count) {
    for (var out = new Uint8Array(count), i = 0; i < count; i++) out[i] = i * 7 + 3;
    return out;
  }

  workload('small', {}, function (api) { return api.PrivateKey.from_normal_bytes(bytes(32)).to_hex(); });

  // PBKDF2 over SHA-512, then Ed25519.
  workload('derive-and-sign', { timed: true }, function (api) {
    var root = api.Bip32PrivateKey.from_bip39_entropy(bytes(32), bytes(8)), signatures = [];
    for (var i = 0; i < 20; i++) signatures.push(root.derive(i).to_raw_key().sign(bytes(100)).to_hex());
    return signatures;
  });
})();
