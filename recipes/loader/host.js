/* global root, plan, entry, nodeHost, webHost, attempt, share, messageOf, Uint8Array */
/* exported hostFor, receive, compile */

// A page may have a `require` too: that of a bundle, an AMD loader or Electron.
var isNode = entry.require && entry.home && root.process && !(root.document && root.document.currentScript);
var platform = isNode ? nodeHost(entry.require, entry.home) : webHost(entry.url);

/** A caller's host function. One that declares no callback returns its result, or a thenable. */
function adopt(given, name) {
  var method = given[name];
  if (!method || method.length !== 1) return method && method.bind(given);
  return function (address, done) {
    var result = method.call(given, address);
    return result && typeof result.then === 'function' ? result : done(null, result);
  };
}

function diagnosed(method) {
  if (!method || !platform.diagnose) return method;
  return function (address, done) {
    attempt(method.bind(null, address), function (error, value) {
      if (error) platform.diagnose(address, error, done);
      else done(null, value);
    });
  };
}

/** The platform's ways to load things, overridden by the caller's. */
function hostFor(request) {
  var given = request.host || {};
  var base = request.base ? String(request.base) : undefined;
  var ownScripts = adopt(given, 'loadScript');
  var ownImports = adopt(given, 'importModule');
  var host = {
    require: platform.require,
    isPlatform: !ownScripts,
    fetchBytes: adopt(given, 'fetchBytes') || platform.fetchBytes,
    streams: given.streams === undefined ? !given.fetchBytes : given.streams,
    loadScript: ownScripts || diagnosed(platform.loadScript) || ownImports || diagnosed(entry.importModule),
    importModule: ownImports,
    locate: function (file) {
      return (!base && entry.locate && entry.locate(file)) || platform.join(base || platform.base, file);
    }
  };
  if (!ownImports && !ownScripts && (host.require || platform.isWeb || entry.importModule)) {
    host.importModule = diagnosed(function (address, done) {
      var url = platform.toModuleUrl ? platform.toModuleUrl(address) : address;
      if (entry.importGlue && address === platform.join(platform.base, plan.glue.file)) return entry.importGlue();
      if (entry.importModule) return entry.importModule(url);
      receive(host, plan.importer, 'import', function (error, importer) {
        if (error) done(error);
        else attempt(importer.bind(null, url), done);
      });
    });
  }
  return host;
}

/** Loads one of reach's scripts, and takes what it hands over: see handover.js. */
function receive(host, file, script, done) {
  var address = host.locate(file);
  var key = 'reach:' + plan.name + '/' + script;
  share(['script', address], true, function (finish) {
    if (!host.loadScript) {
      throw new Error('nothing here can load a script; import the .mjs entry, or pass host.loadScript');
    }
    var mailbox = root[key] || (root[key] = { readers: 0, delivered: [] });
    mailbox.readers++;
    attempt(host.loadScript.bind(null, address), function (error) {
      var start = error ? null : mailbox.delivered.shift();
      if (--mailbox.readers === 0) delete root[key];
      finish(start ? null : error || new Error(address + ' did not run, or is not from this build'), start);
    });
  }, done);
}

function compileBytes(address, bytes, done) {
  var wasm = root.WebAssembly;
  attempt(function (finish) {
    var view = bytes.buffer ? bytes : new Uint8Array(bytes);
    // Browsers limit synchronous compiling. Elsewhere there may be no event loop to wait in.
    return platform.isWeb ? wasm.compile(view) : finish(null, new wasm.Module(view));
  }, function (error, compiled) {
    done(error && new Error('cannot compile ' + address + ' (' + messageOf(error) + ')'), compiled);
  });
}

/** Downloads and compiles a module. `note` is told of a setback that was overcome. */
function compile(host, address, note, done) {
  var wasm = root.WebAssembly;
  share(['module', address], true, function (finish) {
    function fromBytes(fetchBytes) {
      attempt(fetchBytes, function (error, bytes) {
        if (error) finish(error);
        else compileBytes(address, bytes, finish);
      });
    }
    var fetchBytes = host.fetchBytes.bind(null, address);
    if (!host.streams || !platform.fetchResponse || !wasm.compileStreaming || /^file:/.test(address)) {
      return fromBytes(fetchBytes);
    }
    attempt(platform.fetchResponse.bind(null, address), function (error, response) {
      if (error) return finish(error);
      attempt(function () {
        return wasm.compileStreaming(response);
      }, function (failure, compiled) {
        if (!failure) return finish(null, compiled);
        note('streaming failed (' + messageOf(failure) + '), so it was compiled from bytes');
        // A wrong MIME type is refused before the body is read.
        fromBytes(response.bodyUsed ? fetchBytes : response.arrayBuffer.bind(response));
      });
    });
  }, done);
}
