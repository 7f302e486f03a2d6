/* global root, plan, attempt, find, messageOf */
/* exported webHost */

/** The address of the running script. Call it while that script's top level runs. */
function ownAddress(page) {
  if (page && page.currentScript && page.currentScript.src) return page.currentScript.src;
  // Workers and old browsers have no currentScript, but a stack trace names the script.
  try {
    throw new Error();
  } catch (error) {
    var frame = /([a-z][a-z+.-]*:\/\/\S*?)(:\d+){1,2}\)?$/m.exec(error.stack || '');
    if (frame) return frame[1];
  }
  var scripts = page && page.getElementsByTagName ? page.getElementsByTagName('script') : [];
  var element = find(Array.prototype.slice.call(scripts), function (script) {
    return script.src.indexOf(plan.file) >= 0;
  });
  return element ? element.src : '';
}

function httpError(address, status) {
  return new Error('HTTP ' + status + ' for ' + address);
}

function fetchResponse(address) {
  return root.fetch(address).then(
    function (response) {
      if (!response.ok) throw httpError(address, response.status);
      return response;
    },
    function (error) {
      throw new Error('cannot fetch ' + address + ' (' + messageOf(error) + ')');
    }
  );
}

function download(address, done) {
  // XMLHttpRequest comes first because it reads file: addresses, as packaged television apps need.
  if (!root.XMLHttpRequest) {
    if (!root.fetch) throw new Error('nothing here can fetch ' + address + '; pass host.fetchBytes');
    return fetchResponse(address).then(function (response) {
      return response.arrayBuffer();
    });
  }
  var request = new root.XMLHttpRequest();
  request.open('GET', address, true);
  request.responseType = 'arraybuffer';
  request.onload = function () {
    var ok = request.status ? request.status < 300 : request.response;
    done(ok ? null : httpError(address, request.status), request.response);
  };
  request.onerror = request.onabort = function () {
    done(new Error('cannot fetch ' + address + ' (the network, or a cross-origin rule)'));
  };
  request.send();
}

function isModuleWorker() {
  try {
    root.importScripts();
    return false;
  } catch (ignored) {
    return true;
  }
}

/**
 * Serves pages, workers and bare shells, which have no `loadScript` of their own.
 *
 * @param {string|undefined} home the loader's folder, if its entry knows it
 */
function webHost(home) {
  var page = root.document && root.document.createElement ? root.document : undefined;
  var nonce = page && page.currentScript && page.currentScript.nonce;

  function resolve(address) {
    var here = (page && page.baseURI) || (root.location && root.location.href);
    try {
      return new root.URL(address, here).href || address;
    } catch (ignored) {
      return address;
    }
  }

  function addElement(address, done) {
    var element = page.createElement('script');
    element.onload = function () {
      done();
    };
    element.onerror = function () {
      done(new Error('the page refused to run ' + address));
    };
    if (nonce) element.nonce = nonce;
    element.src = address;
    (page.head || page.documentElement).appendChild(element);
  }

  function importScript(address, done) {
    root.importScripts(address);
    done();
  }

  return {
    base: home || ownAddress(page).replace(/[?#].*/, '').replace(/[^/]*$/, ''),
    isWeb: !!(page || root.importScripts),
    resolve: resolve,
    join: function (base, file) {
      var path = root.location ? file.replace(/[%#?]/g, encodeURIComponent) : file;
      return resolve(base.replace(/([^/])$/, '$1/') + path);
    },
    fetchBytes: download,
    fetchResponse: root.fetch && fetchResponse,
    loadScript: page ? addElement : root.importScripts && !isModuleWorker() ? importScript : undefined,
    // A failed script or import tells nothing of its cause, so ask the server for it again.
    diagnose: function (address, failure, done) {
      attempt(download.bind(null, address), function (error) {
        done(error && /^HTTP/.test(error.message) ? error : failure);
      });
    }
  };
}
