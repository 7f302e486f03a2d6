import js from '@eslint/js';
import globals from 'globals';

const typedArrays = ['Int8', 'Uint8', 'Uint8Clamped', 'Int16', 'Uint16', 'Int32', 'Uint32', 'Float32', 'Float64'];
const readable = (names) => Object.fromEntries(names.map((name) => [name, 'readonly']));
const everyEngine = readable([...typedArrays.map((type) => `${type}Array`), 'ArrayBuffer', 'DataView', 'setTimeout']);

export default [
  // Built packages, and glue that tests feed to reach as wasm-bindgen wrote it.
  { ignores: ['target/', 'dist/', 'dist-record/', 'fuzz/', '.reach-cache/'] },
  js.configs.recommended,
  {
    // ES5 has no way to leave out a catch clause's name, and a file may repeat a global that it relies on.
    rules: { 'no-unused-vars': ['error', { caughtErrors: 'none' }], 'no-redeclare': ['error', { builtinGlobals: false }] },
  },
  {
    files: ['**/*.{js,cjs,mjs}'],
    ignores: ['recipes/**/*.js'],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
  { files: ['benches/**/*.js'], languageOptions: { sourceType: 'script' } },
  {
    // Anything newer that these use is named in a `global` comment.
    files: ['recipes/**/*.js'],
    languageOptions: { ecmaVersion: 5, sourceType: 'script', globals: everyEngine },
  },
  {
    // One scope, whose names start with `$` and are picked by reach. The type check finds undefined ones.
    files: ['recipes/runtime/*.js'],
    rules: { 'no-undef': 'off', 'no-unused-vars': ['error', { caughtErrors: 'none', varsIgnorePattern: '^\\$' }] },
  },
  {
    files: ['{tests,benches}/**/workloads/*.js'],
    languageOptions: {
      ecmaVersion: 5,
      sourceType: 'script',
      globals: { ...everyEngine, ...readable(['BigInt', 'workload', 'fixture']) },
    },
  },
];
