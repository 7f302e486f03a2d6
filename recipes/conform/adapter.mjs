// Preloaded before a user's ES-module script, which runs in a copy of its files.
//
// What the copy lacks is imported from the real tree. With `job.force`, an import of the package's glue
// gets that rung's build instead, already initialised.
import { writeSync } from 'node:fs';
import { createRequire, registerHooks } from 'node:module';
import process from 'node:process';
import { pathToFileURL } from 'node:url';

const job = JSON.parse(process.env.REACH_JOB);
const [copy, glue] = [job.copy, job.glue].map((path) => pathToFileURL(path).href);
const inTree = (url) => url.replace(copy, 'file://');
const ADAPTER = 'reach:adapter';
const API = Symbol.for(ADAPTER);

/** @returns {Promise<{ api: Record<string, unknown>, rung: string, reason: string }>} */
function loadRung() {
  if (job.withoutWasm) delete globalThis.WebAssembly;
  return new Promise((resolve, reject) => {
    const loader = createRequire(job.loader)(job.loader);
    loader.load({ profile: job.profile, force: job.force }, (error, result) => error ? reject(error) : resolve(result));
  });
}

/** The default export is the web target's `init`, and carries the exports as the nodejs target's does. */
function adapt(api) {
  const exports = { ...api, initSync: () => api };
  if (job.init) exports[job.init] = async () => api;
  exports.default = Object.defineProperties(async () => api, Object.getOwnPropertyDescriptors(exports));
  return exports;
}

function adapterSource() {
  const bindings = Object.keys(globalThis[API]).map((name) => JSON.stringify(name)).map((name, index) =>
    `const e${index} = api[${name}]; export { e${index} as ${name} };`);
  return [`const api = globalThis[Symbol.for('${ADAPTER}')];`, ...bindings].join('\n');
}

const started = Date.now();
const { api, rung, reason } = job.force ? await loadRung() : { api: {}, rung: 'shipped', reason: 'the original package' };
const loaded = { event: 'loaded', rung, reason, ms: Date.now() - started };
globalThis[API] = adapt(api);

registerHooks({
  resolve(specifier, context, next) {
    let resolved;
    try {
      resolved = next(specifier, context);
    } catch (error) {
      if (!context.parentURL?.startsWith(copy)) throw error;
      resolved = next(inTree(specifier), { ...context, parentURL: inTree(context.parentURL) });
    }
    if (inTree(resolved.url).replace(/[?#].*/, '') !== glue) return resolved;
    writeSync(1, `\n@reach ${JSON.stringify(loaded)}\n`);
    return job.force ? { url: ADAPTER, shortCircuit: true } : resolved;
  },
  load(url, context, next) {
    return url === ADAPTER ? { format: 'module', source: adapterSource(), shortCircuit: true } : next(url, context);
  }
});
