/* exported nodeHost */

/**
 * Reads the output folder from disk.
 *
 * @param {any} load Node's `require`
 * @param {string} home the loader's folder
 */
function nodeHost(load, home) {
  var fs = load('fs');
  var paths = load('path');
  var urls = load('url');

  function toPath(address) {
    return /^file:/.test(address) ? urls.fileURLToPath(address) : paths.resolve(address);
  }

  return {
    base: home,
    require: load,
    resolve: toPath,
    join: function (base, file) {
      return paths.join(toPath(base), file);
    },
    toModuleUrl: function (file) {
      return urls.pathToFileURL(file).href;
    },
    fetchBytes: function (file, done) {
      fs.readFile(file, done);
    },
    // Outside the cache, so that the script runs for this loader, and later for a direct `require`.
    loadScript: function (file, done) {
      var id = load.resolve(file);
      var cached = load.cache[id];
      delete load.cache[id];
      try {
        load(id);
      } finally {
        if (cached) load.cache[id] = cached;
        else delete load.cache[id];
      }
      done();
    },
    // `require` cannot reach what a classic script declares.
    readDeclared: function (file, name) {
      var source = '(function(){' + fs.readFileSync(file, 'utf8') + '\n;return ' + name + '})()';
      return load('vm').runInThisContext(source, { filename: file });
    }
  };
}
