// Type-checks the JavaScript under recipes/.
//
// reach joins the scripts of one folder into one scope, so each folder is one program. What reach or the
// engine supplies is named in a file's `global` comment, which ESLint enforces, and has any type here.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import ts from 'typescript';

const options = {
  allowJs: true,
  checkJs: true,
  noEmit: true,
  skipLibCheck: true,
  target: ts.ScriptTarget.ESNext,
  module: ts.ModuleKind.NodeNext,
  moduleDetection: ts.ModuleDetectionKind.Legacy,
  lib: ['lib.esnext.d.ts'],
};
const CANNOT_FIND_MODULE = 2307;
const SUPPLIED = 'supplied.d.ts';

function diagnose(files, types) {
  const comments = files.flatMap((file) => [...readFileSync(file, 'utf8').matchAll(/\/\* global ([^*]*)\*\//g)]);
  const named = new Set(['setTimeout', ...comments.flatMap((match) => match[1].replace(/:\s*\w+/g, '').match(/[\w$]+/g))]);
  const bare = ts.createProgram(files, { ...options, types });
  const checker = bare.getTypeChecker();
  const supplied = [...named].filter((name) => !checker.resolveName(name, undefined, ts.SymbolFlags.Value, false));

  const host = ts.createCompilerHost(options);
  const readFile = host.readFile;
  host.readFile = (file) => file === SUPPLIED ? supplied.map((name) => `declare var ${name}: any;`).join('') : readFile(file);
  const found = ts.getPreEmitDiagnostics(ts.createProgram([...files, SUPPLIED], { ...options, types }, host, bare));
  // Without Node's types, what a script gets from `require` has any type too.
  return found.filter(({ code }) => types.length > 0 || code !== CANNOT_FIND_MODULE);
}

const files = readdirSync('recipes', { recursive: true }).map((file) => join('recipes', file));
const scripts = files.filter((file) => file.endsWith('.js'));
const diagnostics = [
  ...[...new Set(scripts.map(dirname))].flatMap((folder) => diagnose(scripts.filter((file) => dirname(file) === folder), [])),
  ...diagnose(files.filter((file) => file.endsWith('.mjs')), ['node']),
];
const format = { getCanonicalFileName: String, getCurrentDirectory: process.cwd, getNewLine: () => '\n' };
process.stderr.write(ts.formatDiagnostics(diagnostics, format));
process.exitCode = diagnostics.length ? 1 : 0;
